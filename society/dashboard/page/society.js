// The society as it stood after the chosen round. At the end of a run, that is the run's own summary.

import { agentCard } from "agent_card";
import { card, h, note, table } from "dom";
import { isAlive, kindsCard, populationCards } from "population";
import { named, place, run } from "run";
import { calibration, histories } from "society_charts";
import { rate, totalsOf } from "totals";
import { counted, percent, whole } from "wording";

// As many as fit on about one line of their table.
const MOST_LINKS = 8;

export function societyView() {
  const briefs = run.briefs.slice(0, place.round);
  const totals = totalsOf(briefs, run.overview);
  const absent = new Set((run.overview.descent ?? []).filter((each) => !isAlive(each, briefs.length)).map(({ agent }) => agent));
  const agents = [...totals.agents.values()].filter(({ name }) => !absent.has(name));
  const hidden = briefs.length - totals.tasks;
  const summary = run.overview.summary?.tasks === briefs.length ? run.overview.summary : null;
  const figuresOf = (agent) => summary?.agents.find(({ name }) => name === agent.name) ?? soFar(agent, totals);
  return [
    summary ? wholeRun(summary, totals, hidden) : partOfRun(briefs.length, totals, hidden),
    run.overview.descent && totals.tasks > 0 && populationCards(briefs),
    h(".columns.narrow", {}, agents.map((agent) => agentCard(agent, figuresOf(agent)))),
    note("“Solved alone” counts the tests that an agent got right and no other ranked agent did. The calibration error is the mean gap between an agent's confidence in its first guesses and how often they were right: 0 is perfect, and 0.1 is ten points off."),
    summary && hidden > 0 && note(`Calibration errors, skills and the charts leave out the ${counted(hidden, "held-out task")}, so a line may end apart from its total above. --unseal puts them in.`),
    totals.tasks > 0 && h(".columns", {}, histories(totals, agents), alone(agents, figuresOf), kindsCard(briefs, agents), calibration(agents)),
  ];
}

const soFar = (agent, totals) => ({ pass_at_2: rate(totals, agent.solved), solved_alone: agent.alone, earned: agent.earned, reputation: agent.reputation });
const tile = (name, value, meaning) => h(".card", {}, h("b", { "data-figure": name }, value), h("span.faint", {}, meaning));
const scoreTile = (score) => tile("pass@2", percent(score), "pass@2: right in two attempts");

function wholeRun(summary, totals, hidden) {
  const isComplete = summary.status === "complete";
  return [
    h("h2", {}, isComplete ? "The society over the whole run" : `The society when the run stopped (${summary.status})`),
    h(".tiles", {},
      scoreTile(summary.pass_at_2),
      tile("tasks", whole(summary.tasks), isComplete ? "tasks in all" : `tasks of the ${whole(summary.tasks_planned)} planned`),
      summary.held_out_tasks > 0 && tile("held-out", percent(summary.held_out_pass_at_2), `pass@2 on the ${whole(summary.held_out_tasks)} held out among them`),
      tile("cost", summary.cpu_seconds_per_task?.toFixed(3) ?? "–", "CPU-seconds a task, with the broker's"),
      tile("outranked", whole(totals.outranked), `with a right bid outranked${hidden ? `, of the ${whole(totals.tasks)} not held out` : ""}`)),
  ];
}

function partOfRun(rounds, totals, hidden) {
  return [
    h(".row", {},
      h("h2.grow", {}, rounds ? `The society after round ${whole(rounds)}` : "The society, before its first round"),
      run.overview.summary && h("a", { href: "#/society" }, "See the whole run's totals")),
    hidden > 0 && note(`All here leaves out ${counted(hidden, "held-out task")}, but for reputations, which every round moves. The totals at the run's end include them.`),
    h(".tiles", {},
      scoreTile(rate(totals, totals.solved)),
      tile("tasks", whole(totals.tasks), "tasks so far"),
      tile("cost", totals.tasks ? (totals.cpu / totals.tasks).toFixed(3) : "–", "agents' CPU-seconds a task"),
      tile("outranked", whole(totals.outranked), "with a right bid outranked")),
  ];
}

function alone(agents, figuresOf) {
  const row = (agent) => {
    const tests = figuresOf(agent).solved_alone;
    const links = agent.aloneIn.slice(-MOST_LINKS).map((round) => [h("a", { href: `#/round/${round}` }, round), " "]);
    const heldOut = tests > agent.alone && h("span.faint", {}, `(${whole(tests - agent.alone)} held out)`);
    return [named(agent.name), whole(tests), [agent.aloneIn.length > MOST_LINKS && "… ", links, heldOut]];
  };
  return card("Who solves what nobody else does", table(["Agent", "Tests", "In rounds"], agents.map(row)));
}
