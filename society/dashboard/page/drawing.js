// The playground's task, with its undo history. Every change goes through `edit`, which keeps it and tells the listeners.
//
// It has ARC's form, but for each grid being a sheet: a `height`, a `width` and `cells`. Making a sheet smaller only
// hides cells, so that making it larger again brings them back.

import { keep, recall } from "storage";

// How far back one can go, against memory; and after a reload, against the browser's room for storage. Guesses.
const MOST_UNDOS = 200;
const MOST_KEPT_UNDOS = 10;
const SAMPLE = {
  train: [
    { input: [[1, 0, 0], [1, 1, 0], [0, 0, 2]], output: [[0, 0, 1], [0, 1, 1], [2, 0, 0]] },
    { input: [[3, 3, 0], [0, 4, 0], [4, 0, 0]], output: [[0, 3, 3], [0, 4, 0], [0, 0, 4]] },
  ],
  test: [{ input: [[0, 6, 8], [0, 0, 8], [7, 0, 8]] }],
};

export const blankSheet = () => ({ height: 3, width: 3, cells: [] });
export const rowsOf = ({ height, width, cells }) => Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => cells[y]?.[x] ?? 0));
const sheetOf = (rows) => ({ height: rows.length, width: rows[0].length, cells: structuredClone(rows) });

function eachGrid({ train, test }, change) {
  const pair = ({ input, output }) => ({ input: change(input), ...(output && { output: change(output) }) });
  return { train: train.map(pair), test: test.map(pair) };
}

export const drawing = recall("drawing") ?? eachGrid(SAMPLE, sheetOf);
export const past = { undos: recall("undos") ?? [], redos: [], isKept: true };

const listeners = [];
let lastGesture = null;

export const onEdit = (listener) => listeners.push(listener);
// As an ARC file. Equal tasks give equal text.
export const textOf = (task) => JSON.stringify(eachGrid(task, (rows) => rows));
export const drawnText = () => textOf(eachGrid(drawing, rowsOf));

// Changes in a row with the same `gesture`, such as those of one drag, are undone together.
export function edit(change, gesture = {}) {
  const before = JSON.stringify(drawing);
  change(drawing);
  if (JSON.stringify(drawing) === before) return;
  if (gesture !== lastGesture) past.undos = [...past.undos, before].slice(-MOST_UNDOS);
  past.redos = [];
  changed(gesture);
}

export const load = (task) => edit(() => Object.assign(drawing, eachGrid(task, sheetOf)));
export const clear = () => edit(() => Object.assign(drawing, { train: [{ input: blankSheet(), output: blankSheet() }], test: [{ input: blankSheet() }] }));
export const undo = () => travel(past.undos, past.redos);
export const redo = () => travel(past.redos, past.undos);

function travel(from, to) {
  if (!from.length) return;
  to.push(JSON.stringify(drawing));
  Object.assign(drawing, JSON.parse(from.pop()));
  changed({});
}

function changed(gesture) {
  past.isKept = keep("drawing", drawing);
  if (gesture !== lastGesture) keep("undos", past.undos.slice(-MOST_KEPT_UNDOS));
  lastGesture = gesture;
  for (const listener of listeners) listener();
}
