// What is known of the run so far, and where the reader is in it.

import { h } from "dom";
import { source } from "source";

const AGENT_COLOURS = 8;
const POLL_MILLISECONDS = { reading: 100, live: 2000 };

export const run = { overview: null, briefs: [], problem: "" };
export const place = { round: 1, chosen: false, playing: false, following: false };

// `onNews` is told whether anything but the header has to be drawn again.
export async function keepUp(onNews) {
  let before = "";
  do {
    try {
      const { briefs, ...overview } = await source.state(run.briefs.length);
      const now = JSON.stringify(overview);
      Object.assign(run, { overview, briefs: run.briefs.concat(briefs), problem: overview.problem });
      onNews(briefs.length > 0 || now !== before);
      before = now;
    } catch (error) {
      run.problem = error.message;
      return onNews(false);
    }
    await pause(POLL_MILLISECONDS[run.overview.reading ? "reading" : "live"]);
  } while (!run.overview.done);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const isHidden = (brief) => brief.task === undefined;
export const isLive = () => source.isServed && run.overview.status === "unfinished" && !run.overview.reading;

export function colourOf(name) {
  const index = run.overview.agents.findIndex((agent) => agent.name === name);
  return index < 0 ? "var(--faint)" : `var(--agent-${index % AGENT_COLOURS})`;
}

export const named = (name, colour = colourOf(name)) => h("span", {}, h("span.dot", { style: { background: colour } }), name);
