// One round: the task, the society's attempts, every bid, and the payments.

import { auctionCard } from "auction";
import { bidsOf, judged } from "bids";
import { card, h, note, table } from "dom";
import { cellFor, figure, pair, sizeOf, wrongCells } from "grids";
import { isHidden, named, place, run } from "run";
import { source } from "source";
import { counted, payment, verdict } from "wording";

export async function roundView() {
  const number = place.round;
  const round = await source.round(number);
  if (!round) return card(`Round ${number}`, note(absence(number)));
  const { id, minds, blind } = run.overview;
  const story = roundStory(round, { key: `${id}/${number}`, minds, blind, parts: run.briefs[number - 1]?.parts });
  // Working out steps takes the processor from a live run, so they wait for a pause.
  if (place.playing || place.following) story.showSteps(null, "Pause to see this program's steps.");
  else source.steps(number).then(story.showSteps, () => story.showSteps(null, "The steps need the dashboard's server, which does not answer."));
  const links = [
    h("a", { href: `#/society/${number}` }, "The society after this round"),
    source.isServed && h("a", { href: `#/playground/${number}` }, "Edit in the playground"),
    h("a", { href: `#/round/${number}` }, "Link to this round"),
  ];
  return [h(".row", {}, h("h2", {}, `Round ${number}: task `, round.task), verdict(round.score), h("span.grow"), links), story.parts];
}

function absence(number) {
  const { planned, done, state } = run.overview;
  const brief = run.briefs[number - 1];
  if (brief && isHidden(brief)) return "This task is held out, so it counts only in the run's totals. --unseal shows it.";
  if (number > planned && planned) return `This run has only ${counted(planned, "round")}.`;
  return done || state === "stalled" ? "The run stopped before this round settled." : "This round has not settled yet. Bids stay sealed until it does.";
}

// `context` is what a round does not say of itself: a `key` for it, the run's `minds`, whether that is `blind`, and the agents' `parts`.
export function roundStory(round, context) {
  const bids = round.lots.map((lot) => bidsOf(lot, context));
  const lotParts = (lot, index) => {
    const test = card(round.lots.length > 1 ? `Test ${index + 1} of ${round.lots.length}` : "Test", attempts(lot));
    const top = index ? test : [h(".abreast", {}, card("Demonstrations", pairs(round.train)), test), round.auction && auctionCard(round.auction), round.subtasks.map(subtask)];
    return [top, card("Bids", bids[index].parts), card("Payments", payments(lot, context.blind))];
  };
  return {
    parts: round.lots.map(lotParts),
    showSteps: (steps, otherwise) => bids.forEach((each, index) => each.showSteps(steps?.[index], otherwise)),
  };
}

export function pairs(train) {
  const cell = cellFor(train.flatMap(({ input, output }) => [input, output]), 180, 18);
  return h(".grids", {}, train.map(({ input, output }) => pair(figure(sizeOf(input), input, cell), figure(sizeOf(output), output, cell))));
}

function subtask({ agent, helper, train }) {
  return card([named(agent), " hired ", named(helper)], note("It got part of the way, and posted what was left as this task."), pairs(train));
}

export function attempts(lot) {
  const cell = cellFor([lot.input, lot.answer, ...lot.attempts], 240);
  const hasMarks = lot.answer && lot.attempts.some((grid) => wrongCells(grid, lot.answer)?.length);
  return [
    h(".grids", {},
      figure("Input", lot.input, cell),
      lot.attempts.map((grid, index) => judged(`Attempt ${index + 1}`, grid, lot.answer, cell)),
      lot.answer && figure("Answer", lot.answer, cell)),
    !lot.attempts.length && note("No ranked agent bid, so the society made no attempt."),
    hasMarks && note(h("span.without-digits", {}, "A cross"), h("span.with-digits", {}, "A white frame"), " marks each wrong cell."),
  ];
}

function payments(lot, isBlind) {
  if (lot.payments.length) return table(["Agent", "Amount", "Why"], lot.payments.map(({ agent, amount, why }) => [named(agent), payment(amount), why]));
  const why = !lot.bids.length ? "" : !lot.answer ? " The task came with no answer." : isBlind ? " The run is blind: the market was told no answer." : "";
  return note(`Nobody was paid or slashed.${why}`);
}
