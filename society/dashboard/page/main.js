// Which view the address names, when it is drawn, and where each key goes.

import { address, readAddress, rewrite } from "address";
import { card, fill, note } from "dom";
import { editorKey } from "editor";
import { experimentsView } from "experiments";
import { header } from "header";
import { player } from "player";
import { playgroundView } from "playground";
import { toggleDigits } from "preferences";
import { roundView } from "round";
import { keepUp, place, run } from "run";
import { societyView } from "society";
import { source } from "source";
import { tasksView } from "tasks";

const VIEWS = new Map(Object.entries({ round: roundView, society: societyView, tasks: tasksView, experiments: experimentsView }));
if (source.isServed) VIEWS.set("playground", playgroundView);

const main = document.querySelector("main");
const controls = player(draw);
const refreshHeader = header([...VIEWS.keys()], controls.element);

let drawing = null;
let isStale = false;
let drawnFrom = "";

const hasPlayer = () => address.view === "round" || address.view === "society";

async function navigate() {
  const scroll = history.state?.scroll ?? 0;
  const { view, details } = readAddress();
  if (VIEWS.has(view) && (view !== "round" || details.length)) rewrite(view, ...details);
  else rewrite("round", run.overview.running ? "latest" : 1);
  place.playing = false;
  await draw();
  scrollTo(0, scroll);
}

// A request that comes while one is being answered waits, and only the newest is then drawn.
function draw() {
  drawHeader();
  isStale = true;
  return (drawing ??= (async () => {
    while (isStale) {
      isStale = false;
      drawnFrom = sources();
      const shown = hasPlayer() ? `${address.view}/${place.round}` : address.view;
      const parts = await (async () => VIEWS.get(address.view)(...address.details))().catch((error) => card("This view cannot be shown", note(error.message)));
      // Putting an element back in its place would take the focus from it.
      if (parts !== main.firstChild) fill(main, parts);
      main.dataset.shows = shown;
    }
    drawing = null;
  })());
}

// What the view depends on. It is drawn again only when this changes, so that it holds still while it is read.
function sources() {
  const { overview, briefs } = run;
  const isSettled = place.round <= briefs.length;
  if (address.view === "round") return JSON.stringify([overview.id, overview.unsealed, place.round, place.following, isSettled || overview.state]);
  return address.view === "playground" ? "" : JSON.stringify([overview, briefs.length]);
}

function drawHeader() {
  refreshHeader();
  controls.element.hidden = !hasPlayer();
  if (hasPlayer()) controls.refresh();
}

function onNews({ isBack }) {
  if (run.outage) drawHeader();
  else if (!address.view) navigate();
  else if (isBack || sources() !== drawnFrom) draw();
  else drawHeader();
}

function onKey(event) {
  const { key, target } = event;
  if (address.view === "playground" && editorKey(event)) return event.preventDefault();
  const isTaken = target.matches("input:not([type=range]), select") || (key === " " && target.matches("summary, button"));
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key.toLowerCase() === "d") toggleDigits();
  else if (hasPlayer() && controls.keys.has(key)) controls.keys.get(key)(event);
  else return;
  event.preventDefault();
}

controls.element.hidden = true;
// The browser would restore the scroll before the view is there to be scrolled.
history.scrollRestoration = "manual";
addEventListener("scrollend", () => history.replaceState({ scroll: scrollY }, ""));
addEventListener("hashchange", () => run.overview && navigate());
addEventListener("keydown", onKey);
keepUp(onNews);
