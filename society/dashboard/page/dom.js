// Elements and wording. Strings only ever become text nodes, so nothing from a journal can act as markup.

const NEAR = 1e24;
const LEAST_IN_NEAR = 1e15;

export function h(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  return filled(document.createElement(tag || "div"), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  element.replaceChildren(...kept.map((child) => (child instanceof Node ? child : plain(child))));
  return element;
}

// Control characters, and those that turn the direction of the text after them, are spelled out.
export function plain(text) {
  return String(text).replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export const card = (title, ...children) => h("section.card", {}, title && h("h3", {}, title), children);
export const note = (...children) => h("p.faint", {}, children);
export const facts = (rows) => h("dl", {}, rows.filter(Boolean).map(([name, value]) => [h("dt", {}, name), h("dd", { "data-fact": name }, value)]));

export function table(headers, rows) {
  const line = (tag, cells) => h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
  return h(".scrolls", {}, h("table", {}, h("thead", {}, line("th", headers)), h("tbody", {}, rows.map((row) => line("td", row)))));
}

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
