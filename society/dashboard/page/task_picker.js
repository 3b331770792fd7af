// Choosing one task from an uploaded file of many.

import { card, fill, h } from "dom";
import { load } from "drawing";
import { pairs } from "round";
import { counted } from "wording";

export function taskPicker(fileName, tasks) {
  const preview = h("div", {}, pairs(tasks[0].train));
  const chosen = () => tasks[list.selectedIndex];
  const list = h("select", { "aria-label": "task", onchange: () => fill(preview, pairs(chosen().train)) }, tasks.map(({ id }) => h("option", {}, id)));
  const element = card(`${fileName} holds ${counted(tasks.length, "task")}. Choose one.`,
    h(".row", {}, list, h("button.primary", { onclick: () => load(chosen()) }, "Use this task"), h("button", { onclick: () => element.remove() }, "Close")),
    preview);
  return element;
}
