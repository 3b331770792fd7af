// Numbers, amounts and scores, worded as the terminal words them.

import { h } from "dom";

const NEAR = 1e24;
const LEAST_IN_NEAR = 1e15;

export const whole = (number) => number.toLocaleString("en-US");
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
// Halves round as they do in the terminal.
const fixed = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" });
export const percent = (rate, digits = 1) => (rate == null ? "–" : `${(100 * rate).toLocaleString("en-US", fixed(digits))}%`);
export const signed = (number) => number.toLocaleString("en-US", { signDisplay: "exceptZero", ...fixed(1) });

export function money(amount, options = { signDisplay: "exceptZero" }) {
  const number = Number(amount);
  if (Math.abs(number) < LEAST_IN_NEAR) return number.toLocaleString("en-US", options);
  return `${(number / NEAR).toLocaleString("en-US", { ...options, maximumSignificantDigits: 4 })} NEAR`;
}

export const payment = (amount) => h(`b.${amount < 0 ? "bad" : "good"}`, {}, money(amount));

export function verdict(score) {
  const [word, kind] = score == null ? ["no answer", "faint"] : score === 1 ? ["solved", "good"] : score ? ["partly solved", "faint"] : ["missed", "bad"];
  return h(`span.badge.${kind}`, {}, word);
}
