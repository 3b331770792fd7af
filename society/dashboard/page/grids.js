// Grids in ARC's colours. A cell that is no colour is a clear part of a layer.

import { h } from "dom";
import { embedded } from "source";

export const PALETTE = embedded("palette");

// In pixels. Larger cells are easier to read, and fewer grids then fit side by side. Not measured.
const LARGEST_CELL = 24;
const LARGEST_CELL_WITHOUT_LINES = 5;
const LEAST_CELL_WITH_DIGITS = 12;
const DARK = new Set([0, 1, 9]);

let hasDigits = false;

export const inkOn = (colour) => (DARK.has(colour) ? "#fff" : "#000");
export const sizeOf = (rows) => `${rows.length}×${rows[0].length}`;
export const sameGrid = (first, second) => JSON.stringify(first) === JSON.stringify(second);

// Null if they differ in size.
export function wrongCells(rows, answer) {
  if (sizeOf(rows) !== sizeOf(answer)) return null;
  return rows.flatMap((row, y) => row.flatMap((colour, x) => (colour === answer[y][x] ? [] : [[y, x]])));
}

// The cell's side, in pixels, at which all these grids fit in `room`.
export function cellFor(grids, room, largest = LARGEST_CELL) {
  const side = Math.max(...grids.filter(Boolean).flatMap((rows) => [rows.length, rows[0].length]));
  return Math.max(2, Math.min(largest, Math.floor(room / side)));
}

// What each canvas shows, so that digits can come and go with no view being drawn again.
const contents = new WeakMap();

export const picture = (rows, cell, options) => paint(h("canvas", { role: "img" }), rows, cell, options);

export function showDigits(isOn) {
  hasDigits = document.documentElement.toggleAttribute("data-digits", isOn);
  repaint(document);
}

export function repaint(root) {
  for (const canvas of root.querySelectorAll("canvas")) paint(canvas, ...contents.get(canvas));
}

export function paint(canvas, rows, wanted, options = {}) {
  contents.set(canvas, [rows, wanted, options]);
  const digits = hasDigits && !options.isThumbnail;
  const cell = digits ? Math.max(wanted, LEAST_CELL_WITH_DIGITS) : wanted;
  const ratio = Math.ceil(devicePixelRatio);
  Object.assign(canvas, { width: rows[0].length * cell * ratio, height: rows.length * cell * ratio, ariaLabel: `a grid of ${sizeOf(rows)}` });
  canvas.style.width = `${rows[0].length * cell}px`;
  const pen = canvas.getContext("2d");
  pen.scale(ratio * cell, ratio * cell);
  Object.assign(pen, { font: "0.75px sans-serif", textAlign: "center", textBaseline: "middle" });
  const gap = cell > LARGEST_CELL_WITHOUT_LINES ? 1 / cell : 0;
  rows.forEach((row, y) => row.forEach((colour, x) => paintCell(pen, y, x, colour, gap, digits)));
  options.marks?.forEach(([y, x]) => mark(pen, y, x, digits));
  return canvas;
}

function paintCell(pen, y, x, colour, gap, digits) {
  pen.fillStyle = colour in PALETTE ? "#555" : "#ddd";
  pen.fillRect(x, y, 1, 1);
  pen.fillStyle = PALETTE[colour] ?? "#f4f4f4";
  pen.fillRect(x, y, 1 - gap, 1 - gap);
  if (digits && colour in PALETTE) {
    pen.fillStyle = colour ? inkOn(colour) : "#888";
    pen.fillText(colour, x + 0.47, y + 0.53);
  }
}

// White on black shows on every colour. A frame leaves a digit readable.
function mark(pen, y, x, digits) {
  pen.beginPath();
  if (digits) pen.rect(x + 0.06, y + 0.06, 0.82, 0.82);
  for (const [from, to] of digits ? [] : [[0.2, 0.75], [0.75, 0.2]]) {
    pen.moveTo(x + from, y + 0.2);
    pen.lineTo(x + to, y + 0.75);
  }
  for (const [strokeStyle, lineWidth] of [["#000", digits ? 0.16 : 0.28], ["#fff", digits ? 0.1 : 0.14]]) {
    Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  }
}

export const figure = (caption, rows, cell, options) => h("figure", {}, h("figcaption", {}, caption), picture(rows, cell, options));
export const pair = (first, second) => h(".pair", {}, first, h("span", { "aria-hidden": "true" }, "→"), second);
