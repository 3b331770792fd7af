// The society as it stood after the chosen round.

import { chart } from "charts";
import { card, counted, facts, h, money, note, percent, table, whole } from "dom";
import { colourOf, named, place, run } from "run";
import { calibrationError, rate, totalsOf } from "totals";

const MOST_LINKS = 8;
const COMPACT = { notation: "compact", maximumSignificantDigits: 3 };

export function societyView() {
  const briefs = run.briefs.slice(0, place.round);
  const totals = totalsOf(briefs, run.overview);
  const agents = [...totals.agents.values()];
  const hidden = briefs.length - totals.tasks;
  return [
    h("h2", {}, briefs.length ? `The society after round ${whole(briefs.length)}` : "The society, before its first round"),
    hidden > 0 && note(`The figures and charts below leave out ${counted(hidden, "held-out task")}.`),
    h(".tiles", {},
      tile("pass@2", percent(rate(totals, totals.solved)), "pass@2: right in two attempts"),
      tile("tasks", whole(totals.tasks), "tasks so far"),
      tile("cost", totals.tasks ? (totals.cpu / totals.tasks).toFixed(3) : "–", "agents' CPU-seconds a task"),
      tile("outranked", whole(totals.outranked), "with a right bid outranked")),
    wholeRun(run.overview.summary),
    totals.tasks > 0 && h(".columns", {}, histories(totals, agents), alone(agents), calibration(agents)),
    h(".columns.narrow", {}, agents.map((agent) => agentCard(agent, totals))),
  ];
}

const tile = (name, value, meaning) => h(".card", {}, h("b", { "data-figure": name }, value), h("span.faint", {}, meaning));

function wholeRun(summary) {
  if (!summary) return null;
  const parts = [
    `The whole run (${summary.status}): pass@2 ${percent(summary.pass_at_2)} on ${counted(summary.tasks, "task")}`,
    summary.held_out_tasks > 0 && `${percent(summary.held_out_pass_at_2)} on the ${whole(summary.held_out_tasks)} held out`,
    summary.cpu_seconds_per_task != null && `${summary.cpu_seconds_per_task.toFixed(3)} CPU-seconds a task with the broker`,
  ];
  return h("p.faint", { "data-figure": "whole-run" }, parts.filter(Boolean).join("; "), ".");
}

function histories(totals, agents) {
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

function alone(agents) {
  const links = (rounds) => [rounds.slice(-MOST_LINKS).map((round) => [h("a", { href: `#/round/${round}` }, round), " "])];
  const rows = agents.map((agent) => [named(agent.name), whole(agent.alone), [agent.aloneIn.length > MOST_LINKS && "… ", links(agent.aloneIn)]]);
  return card("Who solves what nobody else does", table(["Agent", "Tests", "In rounds"], rows));
}

function calibration(agents) {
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

function agentCard(agent, totals) {
  const used = [...agent.skills].sort((a, b) => b[1] - a[1]);
  const library = new Map(Object.entries(run.overview.library));
  const skill = ([name, rounds]) => h("li", { title: library.get(name) }, h("code", {}, name), ` in ${counted(rounds, "round")}`);
  const section = card(named(agent.name),
    note(agent.description, agent.shadow && " (a shadow: scored, but not ranked)"),
    facts([
      ["pass@2", percent(rate(totals, agent.solved))],
      ["solved alone", whole(agent.alone)],
      !agent.shadow && ["earned", money(agent.earned)],
      !agent.shadow && ["reputation", whole(agent.reputation)],
      ["calibration error", calibrationError(agent.bins)?.toFixed(3) ?? "–"],
      ["parameters", whole(agent.parameters)],
      ["skills used", whole(used.length)],
    ]),
    used.length > 0 && folded(`skills-${agent.name}`, "Skills", h("ul", {}, used.map(skill))),
    agent.upbringing && folded(`upbringing-${agent.name}`, "Upbringing", facts(settings(agent.upbringing))));
  section.dataset.agent = agent.name;
  return section;
}

// A live run draws the view again every second, and what the reader opened must stay open.
const unfolded = new Set();

function folded(key, title, content) {
  const ontoggle = ({ target }) => (target.open ? unfolded.add(key) : unfolded.delete(key));
  return h("details", { open: unfolded.has(key), ontoggle }, h("summary", {}, title), content);
}

function settings(text) {
  const rows = (value, path) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.entries(value).flatMap(([key, inner]) => rows(inner, [...path, key]))
      : [[path.slice(-2).join(".").replace("curriculum.", ""), String(value ?? "")]];
  try {
    return rows(JSON.parse(text), []).filter(([name, value]) => name !== "version" && !["", "0", "false"].includes(value));
  } catch {
    return [["", text]];
  }
}
