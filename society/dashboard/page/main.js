// The header, and which view the address names.

import { card, fill, h, note, plain, whole } from "dom";
import { chooseColour } from "editor";
import { experimentsView } from "experiments";
import { display } from "grids";
import { player } from "player";
import { playgroundView } from "playground";
import { roundView } from "round";
import { isLive, keepUp, place, run } from "run";
import { societyView } from "society";
import { source } from "source";
import { tasksView } from "tasks";

const VIEWS = new Map(Object.entries({ round: roundView, society: societyView, tasks: tasksView, experiments: experimentsView }));
if (source.isServed) VIEWS.set("playground", playgroundView);

const [header, main] = [document.querySelector("header"), document.querySelector("main")];
const [title, tabs, problem] = [h(".row.grow"), h("nav"), h("p.bad", { role: "alert" })];
const controls = player(moved);
const digits = h("button", { "aria-pressed": "false", title: "Show each colour's digit (D)", onclick: toggleDigits }, "Digits");
const theme = h("button", { title: "Light or dark", onclick: toggleTheme }, "Theme");

let view = "round";
let details = [];
let drawing = null;
let isStale = false;
let seen = 0;

const hasPlayer = (name) => name === "round" || name === "society";

function navigate() {
  [view, ...details] = location.hash.split("/").slice(1);
  if (!VIEWS.has(view)) view = "round";
  const round = hasPlayer(view) && parseInt(details[0]);
  if (round) Object.assign(place, { round: Math.max(1, round), chosen: true, playing: false, following: false });
  if (!hasPlayer(view)) place.playing = false;
  return draw();
}

function moved() {
  history.replaceState(null, "", place.following ? `#/${view}` : `#/${view}/${place.round}`);
  return draw();
}

// A request that comes while one is being answered waits, and only the newest is then drawn.
function draw() {
  // Until the reader chooses a round, a finished run shows its first round, and its society as it ended.
  if (!place.chosen && !place.following) place.round = view === "society" ? Math.max(1, run.briefs.length) : 1;
  drawHeader();
  isStale = true;
  return (drawing ??= (async () => {
    while (isStale) {
      isStale = false;
      const [name, shown] = [view, `${view}/${place.round}`];
      const parts = await (async () => VIEWS.get(name)(...details))().catch((error) => card("This view cannot be shown", note(error.message)));
      fill(main, parts).dataset.shows = hasPlayer(name) ? shown : name;
    }
    drawing = null;
  })());
}

function drawHeader() {
  problem.hidden = !run.problem;
  fill(problem, run.problem);
  if (!run.overview) return;
  const { name, source: tasks, society, rules, budget_seconds, blind, status, reading, planned } = run.overview;
  const state = reading ? `reading: ${whole(run.briefs.length)} of ${whole(planned)}` : isLive() ? "live" : status;
  document.title = plain(`${name} · arc-society`);
  fill(title, h("h1", {}, name), h(`span.badge.${isLive() ? "good" : "faint"}`, { id: "status" }, state),
    h("span.faint.wide-only", {}, `${tasks} · ${society} society · ${rules} rules · ${budget_seconds} CPU-seconds a task${blind ? " · blind" : ""}`));
  // Links are made once, so that news cannot take one from under a click.
  if (!tabs.children.length) fill(tabs, [...VIEWS.keys()].map((each) => h("a", { href: `#/${each}` }, each[0].toUpperCase() + each.slice(1))));
  for (const tab of tabs.children) tab.ariaCurrent = tab.hash === `#/${view}` ? "page" : null;
  controls.element.hidden = !hasPlayer(view);
  controls.refresh();
}

function toggleDigits() {
  digits.ariaPressed = display.digits = !display.digits;
  draw();
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function onKey(event) {
  const { key, target } = event;
  const isTaken = target.matches("input:not([type=range]), select") || (key === " " && target.matches("summary, main button"));
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !run.overview) return;
  if (key.toLowerCase() === "d") toggleDigits();
  else if (view === "playground" && /^\d$/.test(key)) chooseColour(+key);
  else if (hasPlayer(view) && controls.keys.has(key)) controls.keys.get(key)(event);
  else return;
  event.preventDefault();
}

function onNews(hasChanged) {
  if (!run.overview) return drawHeader();
  const [before, isFirst] = [seen, !main.dataset.shows && !drawing];
  seen = run.briefs.length;
  if (isLive() && !place.chosen) place.following = place.chosen = true;
  if (place.following) place.round = Math.max(1, seen);
  const hasEnded = place.following && run.overview.status !== "unfinished";
  if (hasEnded) place.following = false;
  const hasArrived = hasEnded || (place.round > before && place.round <= seen && !main.querySelector(".grids"));
  const isAffected = view === "round" ? hasArrived || (place.following && seen > before) : view === "society" || view === "tasks";
  if (isFirst) navigate();
  else if (hasChanged && isAffected) draw();
  else drawHeader();
}

fill(header, h(".row", {}, title, tabs, digits, theme), controls.element, problem);
controls.element.hidden = true;
addEventListener("hashchange", () => navigate().then(() => scrollTo(0, 0)));
addEventListener("keydown", onKey);
keepUp(onNews);
