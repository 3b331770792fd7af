// An economy's population up to some round: its wealth and work, its family tree, and who solves which kind of task.

import { chart } from "charts";
import { card, h, note, table } from "dom";
import { colourOf, isHidden, named, run } from "run";
import { money, percent, whole } from "wording";

const COMPACT = { notation: "compact", maximumSignificantDigits: 3 };
// Each point is of a stretch of rounds. Fewer points are smoother, and show a change later.
const MOST_POINTS = 40;
// More columns do not fit a card. The table `kinds` has them all.
const MOST_KINDS = 8;
// Deeper descendants are not indented further, so that a long line stays on the page.
const MOST_INDENTS = 12;
const CHANGING_KEYS = ["vocabulary", "without", "boldness", "growth"];

export const isAlive = ({ born, died }, round) => born <= round && (died == null || died > round);

export function populationCards(briefs) {
  const descent = run.overview.descent.filter(({ born }) => born <= briefs.length);
  const founders = new Map(descent.map(({ agent, founder }) => [agent, founder]));
  const stride = Math.ceil(briefs.length / MOST_POINTS);
  const stretches = Array.from({ length: Math.ceil(briefs.length / stride) }, (_, index) => briefs.slice(index * stride, (index + 1) * stride));
  const byLineage = (some, column) => {
    const sums = new Map();
    for (const [agent, account] of some.flatMap((brief) => Object.entries(brief.accounts ?? {}))) {
      sums.set(founders.get(agent), (sums.get(founders.get(agent)) ?? 0) + account[column]);
    }
    return sums;
  };
  const lines = (sums, yText) => {
    const line = (name) => ({ name, colour: colourOf(name), points: stretches.map((some, index) => [some.at(-1).round, sums[index].get(name) ?? 0]) });
    return chart([...new Set(founders.values())].map(line), { across: "round", xText: whole, yText });
  };
  const shares = (sums) => {
    const total = [...sums.values()].reduce((a, b) => a + b, 0);
    return new Map([...sums].map(([name, sum]) => [name, sum / (total || 1)]));
  };
  return [
    h(".columns.halves", {},
      card("Wealth, by lineage", lines(stretches.map((some) => byLineage(some.slice(-1), 0)), (y) => money(y, COMPACT).replace(" NEAR", " Ⓝ")), note("A lineage is a founder with all its descendants.")),
      card("Share of the work, by lineage", lines(stretches.map((some) => shares(byLineage(some, 1))), (y) => percent(y, 0)))),
    familyTree(descent, briefs),
  ];
}

function familyTree(descent, briefs) {
  const children = Map.groupBy(descent, ({ parent }) => parent);
  const balances = new Map(Object.entries(briefs.at(-1).accounts ?? {}));
  const upbringings = new Map(run.overview.agents.map(({ name, upbringing }) => [name, parsed(upbringing)]));
  const rows = [];
  for (const waiting = (children.get(null) ?? []).map((each) => [each, 0]).reverse(); waiting.length; ) {
    const [each, depth] = waiting.pop();
    const name = h("span", { "data-descendant": each.agent, style: { paddingLeft: `${Math.min(depth, MOST_INDENTS)}em`, whiteSpace: "nowrap" } }, depth > 0 && "└ ", named(each.agent));
    const balance = balances.get(each.agent)?.[0];
    const end = isAlive(each, briefs.length) ? balance == null ? "" : money(balance, COMPACT) : h("span.faint", {}, `died in ${whole(each.died)}`);
    rows.push([name, each.parent ? whole(each.born) : "founder", end, each.parent && change(upbringings.get(each.parent), upbringings.get(each.agent))]);
    waiting.push(...(children.get(each.agent) ?? []).map((child) => [child, depth + 1]).reverse());
  }
  return card("Family tree", table(["Agent", "Born", "Balance", "Changed"], rows));
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function change(parent, child) {
  const key = child && CHANGING_KEYS.find((name) => String(parent?.[name] ?? "") !== String(child[name] ?? ""));
  return key && `${key} ${String(child[key]).replaceAll(",", ", ") || "nothing"}`;
}

// In an economy, an agent is scored on the rounds of its life.
export function kindsCard(briefs, agents) {
  const byKind = Map.groupBy(briefs.filter((brief) => !isHidden(brief) && brief.kind && brief.score != null), ({ kind }) => kind);
  const kinds = [...byKind.keys()].sort((a, b) => byKind.get(b).length - byKind.get(a).length).slice(0, MOST_KINDS).sort();
  const cell = ({ name, shadow }, kind) => {
    const own = byKind.get(kind).filter((brief) => shadow || !brief.accounts || Object.hasOwn(brief.accounts, name));
    const solved = own.reduce((sum, { parts }) => sum + (parts && Object.hasOwn(parts, name) ? parts[name][0] : 0), 0);
    return percent(own.length ? solved / own.length : null, 0);
  };
  return kinds.length > 1 && card("Who solves which kind of task", table(["Agent", ...kinds], agents.map((agent) => [h("span", { style: { whiteSpace: "nowrap" } }, named(agent.name)), ...kinds.map((kind) => cell(agent, kind))])));
}
