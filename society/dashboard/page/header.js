// The run's name, state and total, the tabs, and whatever is wrong.

import { address, linkTo } from "address";
import { fill, h, plain } from "dom";
import { digitsButton, themeButton } from "preferences";
import { isLive, run } from "run";
import { counted, percent, whole } from "wording";

// By default a task waits two minutes for a bid, so a longer silence is worth a word.
const LEAST_QUIET_MINUTES = 3;
const STALLED = "The run's process has gone without ending the run. “society run --resume --out RUN_DIR” goes on with it, and this page will follow.";

// Returns the function that brings the header up to date.
export function header(views, player) {
  // Links are made once, so that news cannot take one from under a click.
  const tabs = new Map(views.map((view) => [view, h("a", {}, view[0].toUpperCase() + view.slice(1))]));
  const [title, alert] = [h(".row.grow"), h("p.bad", { role: "alert", id: "alert" })];
  fill(document.querySelector("header"), h(".row", {}, title, h("nav", {}, [...tabs.values()]), digitsButton, themeButton), player, alert);
  return () => {
    const trouble = run.outage || run.overview.problem || (run.overview.state === "stalled" ? STALLED : "");
    // A screen reader says an alert again whenever it is filled.
    if (alert.textContent !== plain(trouble)) fill(alert, trouble);
    for (const [view, tab] of tabs) Object.assign(tab, { href: linkTo(view), ariaCurrent: view === address.view ? "page" : null });
    if (run.overview) drawTitle(title);
  };
}

function drawTitle(title) {
  const { name, source, society, rules, budget_seconds, blind, summary, problem } = run.overview;
  const state = stateInWords();
  const colour = isLive() ? "good" : ["disconnected", "stalled", "unreadable"].includes(state) ? "bad" : "faint";
  document.title = plain(`${name} · arc-society`);
  fill(title,
    h("h1", {}, name),
    h(`span.badge.${colour}`, { id: "status" }, state),
    summary?.pass_at_2 != null && !problem && h("b", { id: "total" }, `pass@2 ${percent(summary.pass_at_2)} on ${counted(summary.tasks, "task")}`),
    h("span.faint.wide-only", {}, `${source} · ${society} society · ${rules} rules · ${budget_seconds} CPU-seconds a task${blind ? " · blind" : ""}`));
}

function stateInWords() {
  const { state, planned, quiet_minutes } = run.overview;
  // Any other state may have changed since the server was last heard.
  if (run.outage && state !== "complete") return "disconnected";
  if (state === "reading") return `reading: ${whole(run.briefs.length)} of ${whole(planned)}`;
  return state === "live" && quiet_minutes >= LEAST_QUIET_MINUTES ? `no news for ${whole(quiet_minutes)} minutes` : state;
}
