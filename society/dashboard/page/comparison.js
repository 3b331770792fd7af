// Two runs side by side, on the tasks that both scored.

import { inPoints, interval, reachOf } from "charts";
import { card, fill, folded, h, note, table } from "dom";
import { attempts } from "round";
import { source } from "source";
import { counted, percent, signed, verdict, whole } from "wording";

// A full list against a page that stays quick to draw. Not measured.
const MOST_DIFFERING = 200;
const VERDICTS = {
  better: ([first]) => `${first} is better: the whole interval is above 0.`,
  worse: ([, other]) => `${other} is better: the whole interval is below 0.`,
  unclear: () => "Neither is clearly better: the interval includes 0.",
  alike: () => "Neither is better: they scored alike on every task.",
  "too few": () => "These are too few tasks for an interval or a verdict.",
};

export function sideBySide(comparison) {
  const { runs, names } = comparison;
  const row = (label, value) => [label, ...runs.map(value)];
  const rows = [
    row("Tasks", ({ source, seed }) => `${source}, seed ${seed}`),
    row("Society", ({ society, agents }) => `${society} (${agents.map((agent) => agent.name).join(", ")})`),
    row("Rules", ({ rules, blind }) => rules + (blind ? ", blind" : "")),
    row("Budget", ({ budget_seconds }) => `${budget_seconds} CPU-seconds`),
    row("Status", ({ status, problem }) => (problem ? "unreadable" : status)),
    row("pass@2", ({ summary, problem }) => (summary && !problem ? `${percent(summary.pass_at_2)} on ${counted(summary.tasks, "task")}` : "–")),
    row("CPU-seconds a task", ({ summary, problem }) => (!problem && summary?.cpu_seconds_per_task?.toFixed(3)) || "–"),
  ];
  return card(null,
    table(["", ...names.map((name) => h("b", {}, name))], rows),
    h(".stack", { "data-figure": "beside" }, obstacle(comparison) ?? [difference(comparison), disagreements(comparison)]));
}

function obstacle({ runs, names, tasks }) {
  const unreadable = runs.findIndex((each) => each.problem);
  if (unreadable >= 0) return h("p.bad", { role: "alert" }, `The runs are not compared, because the journal of ${names[unreadable]} fails its checks: ${runs[unreadable].problem}.`);
  if (runs.some((each) => each.reading)) return note("The journals are still being read.");
  return tasks ? null : note("The two runs have no scored task in common.");
}

function difference({ runs, names, tasks, rates, difference, low, high, verdict }) {
  const gap = { difference_pp: 100 * difference, low: 100 * low, high: 100 * high };
  const hasInterval = verdict !== "too few" && verdict !== "alike";
  return [
    h(".contrast", {},
      h("div", {}, h("b", {}, `${names[0]} − ${names[1]}`), note(`${percent(rates[0])} against ${percent(rates[1])} on the ${counted(tasks, "task")} that both scored`)),
      h("div", {}, hasInterval ? inPoints(gap) : `${signed(gap.difference_pp)} points`),
      hasInterval && interval(gap, reachOf([gap]))),
    h("p", {}, h("b", {}, VERDICTS[verdict](names))),
    hasInterval && note("The bracket is the 95% interval of the difference in pass@2, from a paired bootstrap over those tasks."),
    runs.some((each) => !each.summary) && note("Not both runs have ended, so this is of the tasks so far. Without --unseal, held-out tasks count only once both have."),
  ];
}

function disagreements({ names, differing, tasks_differing }) {
  const hidden = tasks_differing - differing.length;
  const heading = [
    `They differ on ${counted(tasks_differing, "task")}`,
    hidden > 0 && `, of which ${whole(hidden)} ${hidden === 1 ? "is" : "are"} held out and not listed`,
    differing.length > MOST_DIFFERING && `; here are the first ${MOST_DIFFERING}`,
  ];
  return tasks_differing > 0 && [h("h4", {}, heading), differing.slice(0, MOST_DIFFERING).map((each) => disagreement(each, names))];
}

function disagreement({ task, rounds, scores }, names) {
  const both = h(".columns.halves");
  const side = (round, index) => h(".stack", {},
    h(".row", {}, h("h4", {}, names[index]), verdict(round.score), !index && h("a", { href: `#/round/${round.round}` }, "See the bids")),
    round.lots.map(attempts));
  const load = () => Promise.all(rounds.map((number, index) => source.round(number, index))).then((each) => each.map(side), (error) => note(error.message));
  const details = folded(`differing/${task}`, [task, `: ${names[scores[0] > scores[1] ? 0 : 1]} did better`], both);
  details.addEventListener("toggle", async () => details.open && fill(both, await load()));
  return details;
}
