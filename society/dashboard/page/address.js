// The address, `#/view/details…`, which holds all of a view's state. Each view's tab leads to the last that it had.

import { keep, recall } from "storage";

// Browsers refuse a page that rewrites its address too often, as a dragged scrubber would. This keeps to ten a second.
const REWRITE_MILLISECONDS = 100;

export const address = { view: "", details: [] };

const lastOf = new Map(recall("addresses"));
let written = "";
let timer = null;

export const linkTo = (view) => lastOf.get(view) ?? `#/${view}`;

export function readAddress() {
  written = location.hash;
  const [view, ...details] = written.split("/").slice(1);
  return { view, details };
}

// In place, so Back leads to the view before and not through every round that was played.
export function rewrite(view, ...details) {
  Object.assign(address, { view, details: details.map(String) });
  lastOf.set(view, ["#", view, ...details].join("/"));
  if (!timer) write();
}

function write() {
  timer = null;
  keep("addresses", [...lastOf], { isForNewTabs: false });
  // If the reader has just followed a link, that address is the newer one.
  if (location.hash !== written || written === linkTo(address.view)) return;
  history.replaceState(history.state, "", linkTo(address.view));
  written = location.hash;
  timer = setTimeout(write, REWRITE_MILLISECONDS);
}
