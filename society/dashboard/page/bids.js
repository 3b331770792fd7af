// The bids on one lot, each with its program and that program's steps.

import { fill, folded, h, note } from "dom";
import { cellFor, figure, picture, sameGrid, sizeOf, wrongCells } from "grids";
import { named } from "run";
import { counted, money, percent } from "wording";

const SILENCES = { passed: "passed", late: "was late", failed: "failed", unrevealed: "did not reveal its bid" };
// A longer program is folded, or it would push its steps far below its grid. Not measured.
const MOST_OPEN_LINES = 6;

export function bidsOf(lot, context) {
  const guesses = lot.bids.map((bid, index) => {
    const reason = whyNoSteps(bid, context.minds);
    const slot = h(".grids.steps", {}, note(reason ?? "Working out the steps…"));
    return { ...bid, reason, slot, key: `program/${context.key}/${lot.lot}/${index}` };
  });
  const byAgent = Map.groupBy(guesses.toSorted((a, b) => b.confidence_bps - a.confidence_bps), (guess) => guess.agent);
  const silent = Object.entries(lot.silent).map(([agent, why]) => h("span", {}, named(agent), ` ${SILENCES[why]}`));
  return {
    parts: [
      guesses.length > 0 && note("Each agent seals its guesses with the chance it gives them. The rules rank them, and the top two grids are the attempts. A rank uses the reputation from when the task was posted, which may be several rounds before this one settled. In a program's steps, white cells are clear."),
      [...byAgent].map(([agent, its]) => bid(lot, agent, its, context.parts)),
      lot.ties.map((tie) => note(tie.why)),
      silent.length > 0 && h(".bid", {}, h(".row.faint", {}, silent)),
    ],
    showSteps(steps, otherwise) {
      guesses.forEach(({ reason, slot }, index) => reason || fill(slot, steps ? stepFigures(steps[index]) : otherwise && note(otherwise)));
    },
  };
}

function whyNoSteps({ agent, program }, minds) {
  if (!program) return "No steps: the bid came with no program.";
  if (!minds.includes(agent)) return "No steps: only the programs of the roster's built-in agents are run again.";
  if (/\bcore\(/.test(program)) return "No steps: “core” is a network, which drew the grid cell by cell after learning from the demonstrations. That cannot be run again from this text.";
  return null;
}

export function judged(caption, grid, answer, cell) {
  if (!answer) return figure(caption, grid, cell);
  const marks = wrongCells(grid, answer);
  const said = !marks ? `wrong size, ${sizeOf(grid)} instead of ${sizeOf(answer)}` : marks.length ? `${counted(marks.length, "cell")} wrong` : "right";
  return figure([caption, ": ", h(`b.${said === "right" ? "good" : "bad"}`, {}, said)], grid, cell, { marks });
}

function bid(lot, agent, guesses, parts) {
  const [{ shadow, price }] = guesses;
  const hire = lot.hires.find((each) => each.agent === agent);
  const [, , , after] = new Map(Object.entries(parts ?? {})).get(agent) ?? [];
  const terms = [
    shadow ? "a shadow: scored, but not ranked" : `reputation ${lot.seats[agent]} when posted${after == null ? "" : `, ${after} after this round`}`,
    price > 0 && `price ${money(price, {})}`,
    hire && `hired ${hire.helper} for a share of ${hire.share_bps / 100}%`,
  ];
  const heading = h(".row", {}, h("h4", {}, named(agent)), h("span.faint", {}, terms.filter(Boolean).join(" · ")));
  return h(".bid", { "data-agent": agent }, heading, guesses.map((each) => guess(lot, each)));
}

function guess(lot, { grid, confidence_bps, rank, grid_rank, program_lines, slot, key }) {
  const attempt = lot.attempts.findIndex((each) => sameGrid(each, grid)) + 1;
  const caption = `${confidence_bps < 100 ? "<1%" : percent(confidence_bps / 1e4, 0)} sure, ${attempt ? `attempt ${attempt}` : "not chosen"}`;
  const text = h("pre", {}, program_lines.map((line) => line.slice(2)).join("\n"));
  const inFull = [program_lines.length > MOST_OPEN_LINES ? folded(key, `The program, in ${program_lines.length} lines`, text) : text, slot];
  const program = attempt || !program_lines.length ? inFull : folded(key, "The program and its steps", h(".stack", {}, text, slot));
  const ofGrid = grid_rank == null || grid_rank === rank ? "" : `; with the other bids, its grid has ${grid_rank.toLocaleString("en")}`;
  const ranks = rank != null && note(`Rank ${rank.toLocaleString("en")}${ofGrid}.`);
  return h(".guess", {}, judged(caption, grid, lot.answer, cellFor([grid], 150, 16)), h(".stack", {}, ranks, program));
}

function stepFigures(steps) {
  if (!steps.length) return note("No steps: run again, the program did not end in this grid.");
  if (steps[0].unknown) return note(`No steps: “${steps[0].unknown}” is not in the built-in language, and showing a run never runs a plug-in.`);
  return steps.map(({ text, grid }, index) =>
    h("figure", {}, picture(grid, cellFor([grid], 120, 12)), h("figcaption", {}, h("code", {}, h("b", {}, `#${index + 1} `), text))));
}
