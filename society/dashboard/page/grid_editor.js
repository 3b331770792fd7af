// One grid of the drawing: its size, and painting it by mouse, finger or keyboard.
//
// Its elements are made once and never replaced, and the size fields stand above the cells, so no edit takes the focus
// away or moves a control from under the pointer.

import { fill, h } from "dom";
import { edit, rowsOf } from "drawing";
import { cellFor, paint, picture } from "grids";

const MAX_SIDE = 30;
// In pixels. Smaller cells are hard to hit with a finger, and a grid that is too wide for its room scrolls. Not measured.
const [LEAST_CELL, LARGEST_CELL, ROOM] = [18, 32, 600];
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// A finger's drag scrolls the page unless `fingerDrags`.
export const brush = { colour: 1, fingerDrags: false };

const within = (number, most) => Math.max(0, Math.min(most, number));

// `sheet` finds this grid in the drawing, or nothing if it is not there.
export function gridEditor(caption, sheet) {
  const [canvas, cursor, told] = [picture([[0]], LEAST_CELL), h(".cursor"), h("span.unseen", { "aria-live": "polite" })];
  const cells = h(".cells", { tabindex: 0, role: "application", "aria-label": `${caption}: arrows move, and Space paints` }, canvas, cursor, told);
  const fields = [sizeField("rows", "height", sheet), sizeField("columns", "width", sheet)];
  const element = h("figure", {}, h("figcaption.row", {}, caption, h("span", {}, fields[0].element, " × ", fields[1].element)), h(".scrolls", {}, cells));
  let [at, painted] = [[0, 0], ""];

  function moveTo(y, x) {
    const { height, width, cells } = sheet();
    at = [within(y, height - 1), within(x, width - 1)];
    const share = (count, side) => `${(100 * count) / side}%`;
    Object.assign(cursor.style, { top: share(at[0], height), left: share(at[1], width), height: share(1, height), width: share(1, width) });
    fill(told, `row ${at[0] + 1}, column ${at[1] + 1}: colour ${cells[at[0]]?.[at[1]] ?? 0}`);
  }

  function cellUnder({ clientX, clientY }) {
    const box = canvas.getBoundingClientRect();
    return [Math.floor((sheet().height * (clientY - box.top)) / box.height), Math.floor((sheet().width * (clientX - box.left)) / box.width)];
  }

  onStrokes(cells, cellUnder, (line, gesture) => {
    colour(sheet(), line, gesture);
    moveTo(...line.at(-1));
  });
  cells.onkeydown = (event) => {
    const move = MOVES[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(move || event.key === " " || event.key === "Enter")) return;
    event.preventDefault();
    const from = at;
    if (move) moveTo(at[0] + move[0], at[1] + move[1]);
    if (!move || event.shiftKey) colour(sheet(), [from, at]);
    cursor.scrollIntoView({ block: "nearest", inline: "nearest" });
  };

  function refresh() {
    if ((element.hidden = !sheet())) return;
    for (const field of fields) field.refresh();
    const rows = rowsOf(sheet());
    if (painted === (painted = JSON.stringify(rows))) return;
    paint(canvas, rows, Math.max(LEAST_CELL, cellFor([rows], Math.min(ROOM, 0.8 * innerWidth), LARGEST_CELL)));
    moveTo(...at);
  }

  return { element, refresh };
}

function colour(sheet, places, gesture) {
  const isToChange = ([y, x]) => y >= 0 && y < sheet.height && x >= 0 && x < sheet.width && (sheet.cells[y]?.[x] ?? 0) !== brush.colour;
  edit(() => places.filter(isToChange).forEach(([y, x]) => ((sheet.cells[y] ??= [])[x] = brush.colour)), gesture);
}

// A quick drag is reported only every few cells, so `onLine` gets all the cells between two reports.
function onStrokes(element, cellUnder, onLine) {
  let stroke = null;
  const extend = (event) => {
    const [from, to] = [stroke.last, (stroke.last = cellUnder(event))];
    const length = Math.max(1, ...to.map((each, axis) => Math.abs(each - from[axis])));
    onLine(Array.from({ length: length + 1 }, (_, step) => from.map((each, axis) => Math.round(each + ((to[axis] - each) * step) / length))), stroke);
  };
  element.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    // A touch may be the start of a swipe, which the browser will cancel; so it paints only when it ends as a tap.
    stroke = { last: cellUnder(event), isTap: event.pointerType !== "mouse" && !brush.fingerDrags };
    element.setPointerCapture(event.pointerId);
    if (!stroke.isTap) extend(event);
  };
  element.onpointermove = (event) => stroke && !stroke.isTap && event.isPrimary && extend(event);
  element.onpointerup = () => stroke?.isTap && onLine([stroke.last], stroke);
  element.onpointercancel = element.onlostpointercapture = () => (stroke = null);
}

// The grid follows each keystroke. If it waited for the focus to leave, the page would shift in the middle of the next click.
function sizeField(label, side, sheet) {
  let gesture = null;
  let isTyping = false;
  const element = h("input", {
    type: "number", min: 1, max: MAX_SIDE, "aria-label": label, title: `${label}, from 1 to ${MAX_SIDE}`,
    oninput() {
      gesture ??= { before: sheet()[side] };
      const typed = parseInt(element.value);
      isTyping = true;
      edit(() => (sheet()[side] = typed >= 1 ? Math.min(MAX_SIDE, typed) : gesture.before), gesture);
      isTyping = false;
    },
    onblur() {
      gesture = null;
      if (sheet()) refresh();
    },
  });
  const refresh = () => isTyping || (element.value = sheet()[side]);
  return { element, refresh };
}
