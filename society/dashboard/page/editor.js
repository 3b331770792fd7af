// The drawing's pairs, with the palette and undo.

import { fill, h } from "dom";
import { blankSheet, drawing, edit, past, onEdit, redo, undo } from "drawing";
import { brush, gridEditor } from "grid_editor";
import { PALETTE, inkOn } from "grids";

// The limits of a task file.
const MOST_PAIRS = { train: 32, test: 16 };

const button = (label, onclick) => h("button", { onclick }, label);

// `actions` stand beside the palette, which is always in sight.
export function editor(...actions) {
  const lists = [
    pairList("train", "Demonstration", "Add a demonstration", () => ({ input: blankSheet(), output: blankSheet() })),
    pairList("test", "Test", "Add a test", () => ({ input: blankSheet() })),
  ];
  const [undoButton, redoButton] = [button("Undo", undo), button("Redo", redo)];
  const finger = h("button.touch-only", { "aria-pressed": "false", onclick: toggleFinger }, "Paint by dragging");
  const unkept = h("p.bad", { role: "alert" }, "This browser will not store the drawing, so a reload would lose it. “Download this task” keeps it.");
  const tools = h(".tools.row", {}, h(".swatches", {}, PALETTE.map(swatch)), undoButton, redoButton, finger, h("span.grow"), actions, unkept);
  const element = h(".stack.editor", {}, lists.map((list) => list.element), tools);

  function toggleFinger() {
    finger.ariaPressed = brush.fingerDrags = element.classList.toggle("finger-drags");
  }

  function refresh() {
    for (const list of lists) list.refresh();
    [undoButton.disabled, redoButton.disabled, unkept.hidden] = [!past.undos.length, !past.redos.length, past.isKept];
  }

  onEdit(refresh);
  refresh();
  return element;
}

// Returns whether the key was the editor's.
export function editorKey({ key, target, ctrlKey, metaKey, shiftKey, altKey }) {
  const [letter, isCommand] = [key.toLowerCase(), ctrlKey || metaKey];
  if (isCommand && (letter === "z" || letter === "y")) (letter === "y" || shiftKey ? redo : undo)();
  else if (/^\d$/.test(key) && !isCommand && !altKey && !target.matches("input[type=number], select")) chooseColour(+key);
  else return false;
  return true;
}

function chooseColour(colour) {
  brush.colour = colour;
  document.querySelectorAll(".swatch").forEach((swatch, each) => (swatch.ariaPressed = each === colour));
}

function swatch(background, colour) {
  const attributes = { "aria-label": `colour ${colour}`, "aria-pressed": String(colour === brush.colour), onclick: () => chooseColour(colour) };
  return h("button.swatch", { style: { background, color: inkOn(colour) }, ...attributes }, String(colour));
}

// The nth card always shows the nth pair, so cards come and go only at the end.
function pairList(key, noun, adding, newPair) {
  const [cards, holder] = [[], h(".stack")];
  const adder = button(adding, () => edit(() => drawing[key].push(newPair())));

  function refresh() {
    while (cards.length > drawing[key].length) cards.pop().element.remove();
    while (cards.length < drawing[key].length) {
      cards.push(pairCard(key, noun, cards.length));
      holder.append(cards.at(-1).element);
    }
    for (const card of cards) card.refresh();
    adder.disabled = cards.length === MOST_PAIRS[key];
  }

  return { element: [holder, h(".row", {}, adder)], refresh };
}

function pairCard(key, noun, index) {
  const pair = () => drawing[key][index];
  const grids = [gridEditor("Input", () => pair()?.input), gridEditor(key === "test" ? "Answer" : "Output", () => pair()?.output)];
  // The second click of a double click would land on whatever has taken this button's place.
  const change = (label, action) => button(label, ({ detail }) => detail < 2 && edit(action));
  const copy = change("", () => (pair().output = structuredClone(pair().input)));
  const drop = change("Drop the answer", () => delete pair().output);
  const remove = change("Remove", () => drawing[key].splice(index, 1));
  const element = h("section.card", {},
    h(".row", {}, h("h3.grow", {}, `${noun} ${index + 1}`), drop, copy, remove),
    h(".sheets", {}, grids.map((grid) => grid.element)));

  function refresh() {
    fill(copy, pair().output ? "Copy the input over" : "Give the answer");
    drop.hidden = key !== "test" || !pair().output;
    remove.disabled = drawing[key].length === 1;
    for (const grid of grids) grid.refresh();
  }

  return { element, refresh };
}
