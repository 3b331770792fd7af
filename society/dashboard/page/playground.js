// Draw or upload a task, and watch a society bid on it. Drawing and downloading need no server.

import { rewrite } from "address";
import { fill, h, note } from "dom";
import { clear, drawnText, load } from "drawing";
import { editor } from "editor";
import { repaint } from "grids";
import { outcomePanel, taskOf } from "outcome";
import { post, source } from "source";
import { keep, recall } from "storage";
import { taskPicker } from "task_picker";

let playground = null;

export async function playgroundView(fromRound) {
  playground ??= newPlayground();
  if (fromRound) {
    // The round is copied once. If the address went on naming it, a reload would copy it over the edits.
    rewrite("playground");
    await playground.copyRound(parseInt(fromRound) || 0);
  }
  playground.watch();
  // Digits may have been switched while it was out of the page.
  repaint(playground.element);
  return playground.element;
}

function newPlayground() {
  const [about, picker, fileProblem, askProblem] = [h("span"), h("div"), alertLine(), alertLine()];
  const budgets = h("select", { "aria-label": "budget", hidden: true, onchange: () => keep("budget", budgets.value) });
  const go = h("button.primary", { onclick: reportingTo(askProblem, () => outcome.ask(budgets.value || "fast")) }, "Ask the society");
  let limit = null;

  const outcome = outcomePanel((state) => {
    go.disabled = Boolean(state.busy);
    if (!state.society) return;
    limit = state.upload;
    fill(askProblem);
    fill(about, `The society “${state.society}” bids on it under the rules ${state.rules}, in a fresh run, which is not kept.`);
    if (budgets.hidden) fill(budgets, Object.entries(state.budgets).map(budgetOption)).hidden = false;
  });

  const upload = reportingTo(fileProblem, async ({ target }) => {
    const [file] = target.files;
    target.value = "";
    const sent = file.size > limit?.most_bytes ? Promise.reject(new Error(limit.refusal)) : post("task", {}, file);
    const found = await sent.catch((error) => Promise.reject(new Error(`${file.name}: ${error.message}`)));
    fill(picker, found.tasks && taskPicker(file.name, found.tasks));
    if (!found.tasks) load(found);
  });

  const copyRound = reportingTo(fileProblem, async (number) => {
    const round = await source.round(number);
    if (!round) throw new Error(`Round ${number} cannot be shown. Choose another under Tasks.`);
    load(taskOf(round));
  });

  const element = h(".stack", {},
    h(".row", {},
      h("h2.grow", {}, "Playground"),
      h("button", { onclick: clear }, "New task"),
      h("label.button", {}, "Upload a task", h("input.unseen", { type: "file", accept: ".json,.jsonl", onchange: upload })),
      h("button", { onclick: download }, "Download this task")),
    note("Pick a colour and paint the cells, or upload an ARC task. This browser keeps the drawing, and Undo takes back any change. ", about),
    fileProblem, picker, editor(budgets, go, askProblem), outcome.element);
  return { element, copyRound, watch: outcome.watch };
}

const alertLine = () => h("p.bad", { role: "alert" });
const budgetOption = ([name, seconds]) => h("option", { value: name, selected: name === (recall("budget") ?? "fast") }, `${name}: ${seconds} CPU-seconds`);

const reportingTo = (line, action) => async (argument) => {
  fill(line);
  await action(argument).catch((error) => fill(line, error.message));
};

function download() {
  h("a", { href: `data:application/json,${encodeURIComponent(drawnText())}`, download: "task.json" }).click();
}
