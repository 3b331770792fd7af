// Drawing a task. It is changed in place, in ARC's JSON form.

import { card, fill, h } from "dom";
import { PALETTE, cellFor, inkOn, paintCell, picture } from "grids";

const MAX_SIDE = 30;
const MOST_PAIRS = { train: 32, test: 16 };

let brush = 1;

export const blank = (height = 3, width = 3) => Array.from({ length: height }, () => Array(width).fill(0));

export function editor(task) {
  const root = h(".stack.editor");
  const redraw = () => fill(root, swatches(), h(".columns", {}, pairCards(task, "train", redraw), pairCards(task, "test", redraw)), adders(task, redraw));
  return redraw();
}

export function chooseColour(colour) {
  brush = colour;
  document.querySelectorAll(".swatch").forEach((swatch, each) => swatch.setAttribute("aria-pressed", each === brush));
}

function swatches() {
  const swatch = (background, colour) =>
    h("button.swatch", { style: { background, color: inkOn(colour) }, "aria-label": `colour ${colour}`, "aria-pressed": String(colour === brush), onclick: () => chooseColour(colour) }, String(colour));
  return h(".row", {}, PALETTE.map(swatch));
}

const button = (label, change, redraw, disabled) => h("button", { disabled, onclick: () => (change(), redraw()) }, label);

function adders(task, redraw) {
  const adder = (label, key, made) => button(label, () => task[key].push(made), redraw, task[key].length === MOST_PAIRS[key]);
  return h(".row", {}, adder("Add a demonstration", "train", { input: blank(), output: blank() }), adder("Add a test", "test", { input: blank() }));
}

function pairCards(task, key, redraw) {
  const isTest = key === "test";
  return task[key].map((pair, index) => card(`${isTest ? "Test" : "Demonstration"} ${index + 1}`,
    h(".grids", {}, gridEditor(pair, "input", "Input", redraw), pair.output && gridEditor(pair, "output", isTest ? "Answer" : "Output", redraw)),
    h(".row", {},
      button(pair.output ? "Copy the input over" : "Give the answer", () => (pair.output = structuredClone(pair.input)), redraw),
      isTest && pair.output && button("Drop the answer", () => delete pair.output, redraw),
      button("Remove", () => task[key].splice(index, 1), redraw, task[key].length === 1))));
}

function gridEditor(pair, key, caption, redraw) {
  const rows = pair[key];
  const sides = [rows.length, rows[0].length];
  const canvas = picture(rows, Math.max(11, cellFor([rows], 160, 32)));
  const paint = (event) => {
    const box = canvas.getBoundingClientRect();
    const [y, x] = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width].map((share, axis) => Math.floor(share * sides[axis]));
    if (event.buttons === 1 && rows[y]?.[x] !== undefined) paintCell(canvas, y, x, (rows[y][x] = brush));
  };
  canvas.onpointerdown = canvas.onpointermove = paint;
  const side = (label, axis) => h("input", {
    type: "number", min: 1, max: MAX_SIDE, value: sides[axis], "aria-label": label,
    onchange({ target }) {
      sides[axis] = Math.min(MAX_SIDE, Math.max(1, parseInt(target.value) || 1));
      pair[key] = blank(...sides).map((row, y) => row.map((_, x) => rows[y]?.[x] ?? 0));
      // Taking a field away while it is losing the focus is an error.
      setTimeout(redraw);
    },
  });
  return h("figure", {}, h("figcaption", {}, caption), canvas, h("div", { style: { marginTop: "6px" } }, side("rows", 0), " × ", side("columns", 1)));
}
