// The society's charts, from the rounds that may be shown.

import { chart } from "charts";
import { card, note } from "dom";
import { colourOf, run } from "run";
import { money, percent, whole } from "wording";

const COMPACT = { notation: "compact", maximumSignificantDigits: 3 };

export function histories(totals, agents) {
  const line = (name, colour, value, width) => ({ name, colour, width, points: totals.history.map((at) => [at.round, value(at)]).filter(([, y]) => y != null) });
  const society = (value) => line("society", "var(--ink)", value, 2.5);
  const each = (some, figure) => some.map(({ name }) => line(name, colourOf(name), (at) => at.agents.get(name)[figure]));
  const byRound = (title, series, yText, yRange) => card(title, chart(series, { across: "round", xText: whole, yText, yRange }));
  const ranked = agents.filter((agent) => !agent.shadow);
  const blind = (title) => run.overview.blind && card(title, note("The run is blind: the market is told no answers, so right and wrong bids move nothing here."));
  return [
    byRound("pass@2 so far", [...each(agents, "rate"), society((at) => at.rate)], (y) => percent(y, 0), [0, 1]),
    blind("Reputation") || byRound("Reputation", each(ranked, "reputation"), whole),
    blind("Earnings") || byRound("Earnings", each(ranked, "earned"), (y) => money(y, COMPACT).replace(" NEAR", " Ⓝ")),
    byRound("CPU-seconds so far", [society((at) => at.cpu)], (y) => y.toLocaleString("en-US", COMPACT)),
  ];
}

export function calibration(agents) {
  const most = Math.max(1, ...agents.flatMap((agent) => agent.bins.map((bin) => bin.claims)));
  const dots = ({ name, bins }) => ({
    name,
    colour: colourOf(name),
    points: bins.filter((bin) => bin.claims).map(({ claims, confidence, right }) => [confidence / claims, right / claims, 2 + 7 * Math.sqrt(claims / most)]),
  });
  const axes = { across: "stated confidence", xText: (x) => percent(x, 0), yText: (y) => percent(y, 0), xRange: [0, 1], yRange: [0, 1], joined: false };
  return card("Calibration",
    chart([{ colour: "var(--rule)", points: [[0, 0], [1, 1]] }, ...agents.map(dots)], axes),
    note("How often first guesses were right. Dots below the line are overconfident; larger dots hold more bids."));
}
