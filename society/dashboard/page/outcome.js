// The society at work on the playground's task, and what it made of it.

import { card, fill, h, note, table } from "dom";
import { drawnText, onEdit, textOf } from "drawing";
import { repaint } from "grids";
import { roundStory } from "round";
import { named, pause } from "run";
import { poll, post } from "source";
import { verdict } from "wording";

// Lively progress, against the time that asking takes from the agents. Not measured.
const POLL_MILLISECONDS = { busy: 250, outage: 2000 };

export const taskOf = ({ train, lots }) => ({ train, test: lots.map(({ input, answer }) => ({ input, output: answer })) });

// `onState` is told each state of the server's playground.
export function outcomePanel(onState) {
  const element = h(".stack", { id: "outcome" });
  const outdated = note("The task has changed since the society last answered. Ask again to see what it makes of this one.");
  let answer = null;
  let turn = 0;

  // An answer stands only under the very task that it is to.
  function showAnswer() {
    const shown = answer && (answer.task === drawnText() ? answer.element : outdated);
    if (shown && shown !== element.firstChild) repaint(fill(element, shown));
  }

  function show(state, hasAsked) {
    onState(state);
    answer = state.round && { task: textOf(taskOf(state.round)), element: answerTo(state) };
    if (state.busy) fill(element, card("The society is at work", table(["Agent", ""], Object.entries(state.agents).map(([name, doing]) => [named(name), doing]))));
    else fill(element, hasAsked && state.problem && h("p.bad", { role: "alert" }, state.problem));
    showAnswer();
  }

  async function watch(hasAsked = false) {
    const mine = (turn += 1);
    for (let wasBusy = hasAsked, isFirst = true; ; isFirst = false) {
      const state = await poll("playground").catch(() => null);
      if (turn !== mine) return;
      if (state) show(state, wasBusy);
      else if (wasBusy) show({ problem: "The server stopped answering before the society did. The drawing is safe: ask again once the server is back." }, true);
      if (hasAsked && (isFirst || state?.round)) element.scrollIntoView({ block: "start" });
      if (state && !state.busy) return;
      wasBusy ||= Boolean(state);
      await pause(POLL_MILLISECONDS[state ? "busy" : "outage"]);
    }
  }

  onEdit(showAnswer);
  return { element, watch, ask: (budget) => post("playground", { budget }, drawnText()).then(() => watch(true)) };
}

function answerTo({ round, steps, minds }) {
  const story = roundStory(round, { key: "playground", minds, blind: false });
  story.showSteps(steps);
  return h(".stack", {}, h(".row", {}, h("h2", {}, "What the society made of it"), round.score != null && verdict(round.score)), story.parts);
}
