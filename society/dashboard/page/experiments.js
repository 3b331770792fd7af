// Two runs side by side, and each protocol's contrasts.

import { interval, reachOf } from "charts";
import { card, counted, fill, h, note, percent, signed, table, verdict, whole } from "dom";
import { attempts } from "round";
import { source } from "source";

const MOST_DIFFERING = 200;

export async function experimentsView() {
  const { protocols, beside } = await source.experiments();
  return [
    h("h2", {}, "Two runs side by side"),
    beside ? sideBySide(beside) : note("To compare this run with another, give “--beside OTHER_RUN_DIR” to “society dashboard” or “society export”."),
    h("h2", {}, "Frozen protocols"),
    note("These are experiments of their own, and no part of this run. Each contrast is a difference in pass@2, in points, with its paired 95% interval. It clears only if the whole interval is above 0."),
    protocols.map(protocol),
  ];
}

const inWords = ({ difference_pp, low, high }) => `${signed(difference_pp)} points (${signed(low)} to ${signed(high)})`;

function protocol({ name, title, contrasts, arms }) {
  const reach = reachOf(contrasts.flatMap((each) => (each.published ? [each, each.published] : [each])));
  const armRows = arms.map((arm) => [arm.arm, arm.draw, whole(arm.tasks), percent(arm.pass_at_2), arm.cpu_seconds_per_task.toFixed(3)]);
  const section = card([name, title && `: ${title}`],
    contrasts.map((each) => contrast(each, reach)),
    h("details", {}, h("summary", {}, "Arms"), table(["Arm", "Draw", "Tasks", "pass@2", "CPU-seconds a task"], armRows)));
  section.dataset.protocol = name;
  return section;
}

function contrast(each, reach) {
  const [word, kind] = each.clears ? ["clears", "good"] : each.high < 0 ? ["worse", "bad"] : ["does not clear", "faint"];
  return h(".contrast", {},
    h("div", {}, h(each.primary ? "b" : "span", {}, each.name), note(`${each.primary ? "primary; " : ""}${counted(each.tasks, "task")} of “${each.draw}”`)),
    h("div", {}, inWords(each), " ", h(`span.badge.${kind}`, {}, word), each.published && note(`published, in grey: ${inWords(each.published)}`)),
    interval(each, reach, each.published));
}

function sideBySide({ runs, tasks, rates, difference, low, high, differing }) {
  const row = (label, value) => [label, ...runs.map(value)];
  const rows = [
    row("Tasks", ({ source, seed }) => `${source}, seed ${seed}`),
    row("Society", ({ society, agents }) => `${society} (${agents.map((agent) => agent.name).join(", ")})`),
    row("Rules", ({ rules, blind }) => rules + (blind ? ", blind" : "")),
    row("Budget", ({ budget_seconds }) => `${budget_seconds} CPU-seconds`),
    row("pass@2", ({ summary }) => (summary ? `${percent(summary.pass_at_2)} on ${counted(summary.tasks, "task")}` : "not ended")),
    row("CPU-seconds a task", ({ summary }) => summary?.cpu_seconds_per_task?.toFixed(3) ?? "–"),
  ];
  const gap = { difference_pp: 100 * difference, low: 100 * low, high: 100 * high };
  return card(null,
    table(["", ...runs.map((each) => h("b", {}, each.name))], rows),
    !tasks ? note("The two runs have no scored task in common.") : h(".contrast", { "data-figure": "beside" },
      h("div", {}, h("b", {}, `${runs[0].name} − ${runs[1].name}`), note(`${percent(rates[0])} against ${percent(rates[1])} on the ${counted(tasks, "task")} that both scored`)),
      h("div", {}, inWords(gap)),
      interval(gap, reachOf([gap]))),
    differing.length > 0 && h("h4", {}, `They differ on ${counted(differing.length, "task")}${differing.length > MOST_DIFFERING ? `; here are the first ${MOST_DIFFERING}` : ""}`),
    differing.slice(0, MOST_DIFFERING).map((each) => disagreement(each, runs)));
}

function disagreement({ task, rounds, scores }, runs) {
  const both = h(".columns.halves");
  const side = (round, index) => h(".stack", {}, h(".row", {}, h("h4", {}, runs[index].name), verdict(round.score), !index && h("a", { href: `#/round/${round.round}` }, "See the bids")), round.lots.map(attempts));
  const ontoggle = async () => fill(both, (await Promise.all(rounds.map((number, index) => source.round(number, index)))).map(side));
  return h("details", { ontoggle }, h("summary", {}, task, `: ${runs[scores[0] > scores[1] ? 0 : 1].name} did better`), both);
}
