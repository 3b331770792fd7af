// One round: the task, the society's attempts, every bid, and the payments.

import { card, counted, fill, h, money, note, payment, percent, table, verdict } from "dom";
import { cellFor, display, figure, pair, picture, sameGrid, sizeOf, wrongCells } from "grids";
import { isHidden, named, place, run } from "run";
import { source } from "source";

const SILENCES = { passed: "passed", late: "was late", failed: "failed", unrevealed: "did not reveal its bid" };

export async function roundView() {
  const number = place.round;
  const round = await source.round(number);
  if (!round) return card(`Round ${number}`, note(absence(number)));
  const story = roundStory(round);
  // Working out steps takes the processor from a live run, so they wait for a pause.
  if (!place.playing && !place.following) source.steps(number).then(story.showSteps, () => story.showSteps(null));
  else story.showSteps(null, "Pause to see this program's steps.");
  const links = [h("a", { href: `#/round/${number}` }, "Link to this round"), source.isServed && h("a", { href: `#/playground/${number}` }, "Edit in the playground")];
  return [h(".row", {}, h("h2", {}, `Round ${number}: task `, round.task), verdict(round.score), h("span.grow"), links), story.parts];
}

function absence(number) {
  const brief = run.briefs[number - 1];
  if (brief && isHidden(brief)) return "This task is held out, so it counts only in the run's totals. --unseal shows it.";
  if (number > run.overview.planned && run.overview.planned) return `This run has only ${counted(run.overview.planned, "round")}.`;
  return run.overview.done ? "The run ended before this round settled." : "This round has not settled yet. Bids stay sealed until it does.";
}

export function roundStory(round) {
  const slots = round.lots.map((lot) => lot.bids.map((bid) => h(".grids.steps", {}, bid.program && note("Working out the steps…"))));
  const lotParts = (lot, index) => {
    const test = card(round.lots.length > 1 ? `Test ${index + 1} of ${round.lots.length}` : "Test", attempts(lot));
    const top = index ? test : [h(".abreast", {}, card("Demonstrations", pairs(round.train)), test), round.subtasks.map(subtask)];
    return [top, card("Bids", bids(lot, slots[index])), card("Payments", payments(lot))];
  };
  return {
    parts: round.lots.map(lotParts),
    showSteps(steps, otherwise) {
      slots.forEach((lot, at) => lot.forEach((slot, bid) => fill(slot, steps ? stepFigures(steps[at][bid]) : otherwise && note(otherwise))));
    },
  };
}

function pairs(train) {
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
    hasMarks && note(`${display.digits ? "A white frame" : "A cross"} marks each wrong cell.`),
  ];
}

function judged(caption, grid, answer, cell) {
  if (!answer) return figure(caption, grid, cell);
  const marks = wrongCells(grid, answer);
  const said = !marks ? "wrong size" : marks.length ? `${counted(marks.length, "cell")} wrong` : "right";
  return figure([caption, ": ", h(`b.${said === "right" ? "good" : "bad"}`, {}, said)], grid, cell, { marks });
}

function bids(lot, slots) {
  const surestFirst = lot.bids.map((bid, index) => ({ ...bid, slot: slots[index] })).sort((a, b) => b.confidence_bps - a.confidence_bps);
  const byAgent = Map.groupBy(surestFirst, (bid) => bid.agent);
  const silent = Object.entries(lot.silent).map(([agent, why]) => h("span", {}, named(agent), ` ${SILENCES[why]}`));
  return [
    lot.bids.length > 0 && note("Each agent seals its guesses with the chance it gives them. The market ranks them by confidence and reputation, and the top two are the attempts. In a program's steps, white cells are clear."),
    [...byAgent].map(([agent, guesses]) => bid(lot, agent, guesses)),
    silent.length > 0 && h(".bid", {}, h(".row.faint", {}, silent)),
  ];
}

function bid(lot, agent, guesses) {
  const [{ shadow, price }] = guesses;
  const hire = lot.hires.find((each) => each.agent === agent);
  const terms = [
    shadow ? "a shadow: scored, but not ranked" : `reputation ${lot.seats[agent]}`,
    price > 0 && `price ${money(price, {})}`,
    hire && `hired ${hire.helper} for a share of ${hire.share_bps / 100}%`,
  ];
  const heading = h(".row", {}, h("h4", {}, named(agent)), h("span.faint", {}, terms.filter(Boolean).join(" · ")));
  return h(".bid", { "data-agent": agent }, heading, guesses.map((each) => guess(lot, each)));
}

function guess(lot, { grid, confidence_bps, program_lines, slot }) {
  const rank = lot.attempts.findIndex((attempt) => sameGrid(attempt, grid)) + 1;
  const caption = `${confidence_bps < 100 ? "<1%" : percent(confidence_bps / 1e4, 0)} sure, ${rank ? `attempt ${rank}` : "not chosen"}`;
  const text = h("pre", {}, program_lines.map((line) => line.slice(2)).join("\n"));
  const folded = (summary, ...parts) => h("details", {}, h("summary", {}, summary), h(".stack", {}, parts));
  const inFull = [program_lines.length > 6 ? folded(`The program, in ${program_lines.length} lines`, text) : text, slot];
  const program = rank || !program_lines.length ? inFull : folded("The program and its steps", text, slot);
  const drawn = judged(caption, grid, lot.answer, cellFor([grid], 150, 16));
  drawn.style.minWidth = "min(100%, 270px)";
  return h(".guess", {}, drawn, h(".stack", {}, program));
}

function stepFigures(steps) {
  return steps.map(({ text, grid }, index) =>
    h("figure", { title: text }, picture(grid, cellFor([grid], 120, 12)), h("figcaption", {}, h("code", {}, h("b", {}, `#${index + 1} `), text))));
}

function payments(lot) {
  if (lot.payments.length) return table(["Agent", "Amount", "Why"], lot.payments.map(({ agent, amount, why }) => [named(agent), payment(amount), why]));
  const why = !lot.bids.length ? "" : !lot.answer ? " The task came with no answer." : run.overview.blind ? " The run is blind: the market was told no answer." : "";
  return note(`Nobody was paid or slashed.${why}`);
}
