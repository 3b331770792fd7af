// Draw or upload a task, and watch a society bid on it.

import { card, fill, h, note, table, verdict } from "dom";
import { editor } from "editor";
import { roundStory } from "round";
import { named, pause } from "run";
import { ask, source } from "source";

const POLL_MILLISECONDS = 250;
const MAX_UPLOAD_MB = 4;

let budget = "fast";
let task = {
  train: [
    { input: [[1, 0, 0], [1, 1, 0], [0, 0, 2]], output: [[0, 0, 1], [0, 1, 1], [2, 0, 0]] },
    { input: [[3, 3, 0], [0, 4, 0], [4, 0, 0]], output: [[0, 3, 3], [0, 4, 0], [0, 0, 4]] },
  ],
  test: [{ input: [[0, 6, 8], [0, 0, 8], [7, 0, 8]] }],
};

export async function playgroundView(fromRound) {
  const round = parseInt(fromRound) && (await source.round(parseInt(fromRound)));
  if (round) {
    task = structuredClone({ train: round.train, test: round.lots.map(({ input, answer }) => (answer ? { input, output: answer } : { input })) });
    history.replaceState(null, "", "#/playground");
  }
  const state = await ask("playground");
  const [drawing, problem, outcome] = [h("div", {}, editor(task)), h("p.bad", { role: "alert" }), h(".stack", { id: "outcome" })];
  const trying = (action) => async (event) => {
    fill(problem);
    await action(event).catch((error) => fill(problem, error.message));
  };
  const solve = trying(async () => {
    const first = await ask("playground", { budget }, JSON.stringify(task));
    await watch(first, outcome, go, () => outcome.scrollIntoView({ block: "start" }));
  });
  const upload = trying(async ({ target }) => {
    const [file] = target.files;
    target.value = "";
    if (file.size > MAX_UPLOAD_MB << 20) throw new Error(`${file.name}: a task is at most ${MAX_UPLOAD_MB} MB`);
    task = await ask("task", {}, file).catch((error) => Promise.reject(new Error(`${file.name}: ${error.message}`)));
    fill(drawing, editor(task));
  });
  const go = h("button.primary", { onclick: solve }, "Ask the society");
  trying(() => watch(state, outcome, go, () => {}))();
  return [
    h("h2", {}, "Playground"),
    note(`Pick a colour and paint the cells, or upload an ARC task. The society “${state.society}” bids on it in a fresh run, which is not kept.`),
    drawing,
    h(".row", {}, go, budgets(state.budgets), h("span.grow"),
      h("label.button", {}, "Upload a task", h("input.unseen", { type: "file", accept: ".json", onchange: upload })),
      h("button", { onclick: download }, "Download this task")),
    problem,
    outcome,
  ];
}

function budgets(choices) {
  const option = ([name, seconds]) => h("option", { value: name, selected: name === budget }, `${name}: ${seconds} CPU-seconds`);
  return h("select", { "aria-label": "budget", onchange: ({ target }) => (budget = target.value) }, Object.entries(choices).map(option));
}

function download() {
  h("a", { href: `data:application/json,${encodeURIComponent(JSON.stringify(task))}`, download: "task.json" }).click();
}

async function watch(state, outcome, go, bringIntoView) {
  outcome.style.scrollMarginTop = "110px";
  for (let isFirst = true; (go.disabled = Boolean(state.busy)); isFirst = false) {
    fill(outcome, card("The society is at work", table(["Agent", ""], Object.entries(state.agents).map(([name, doing]) => [named(name), doing]))));
    if (isFirst) bringIntoView();
    await pause(POLL_MILLISECONDS);
    if (!outcome.isConnected) return;
    state = await ask("playground");
  }
  fill(outcome);
  if (state.problem) throw new Error(state.problem);
  if (!state.round) return;
  const story = roundStory(state.round);
  story.showSteps(state.steps);
  fill(outcome, h(".row", {}, h("h2", {}, "What the society made of it"), state.round.score != null && verdict(state.round.score)), story.parts);
  bringIntoView();
}
