// What is known of the run so far, and where the reader is in it.

import { address } from "address";
import { h } from "dom";
import { source } from "source";

const AGENT_COLOURS = 8;
// How stale the page may be, against the time that asking and drawing take from a live run. Not measured.
const POLL_MILLISECONDS = { reading: 100, otherwise: 2000 };

// `outage` says why the server was not heard at the last try, if it was not.
export const run = { overview: null, briefs: [], outage: "" };

// An address that names no round means the latest, whichever that is by now.
const namedRound = () => Math.max(0, parseInt(address.details[0]) || 0);
export const lastRound = () => Math.max(1, run.briefs.length);
export const place = {
  playing: false,
  get round() {
    return namedRound() || lastRound();
  },
  get following() {
    return !namedRound() && isLive();
  },
};

// It never stops asking a server, since a run that has ended may resume, and a server that has stopped may come back.
export async function keepUp(onNews) {
  for (;;) {
    const wasOut = Boolean(run.outage);
    run.outage = await catchUp().then(() => "", (error) => error.message);
    onNews({ isBack: wasOut && !run.outage });
    if (!source.isServed) return;
    await pause(POLL_MILLISECONDS[run.overview?.reading && !run.outage ? "reading" : "otherwise"]);
  }
}

async function catchUp(known = run.outage ? [] : run.briefs) {
  const { briefs, ...overview } = await source.state(known.length);
  const isAnother = overview.id !== run.overview?.id || overview.unsealed !== run.overview.unsealed;
  if (isAnother && known.length) return catchUp([]);
  Object.assign(run, { overview, briefs: known.concat(briefs) });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const isHidden = (brief) => brief.task === undefined;
export const isLive = () => run.overview.state === "live" && !run.outage;

// A descendant has its founder's.
export function colourOf(name) {
  const founder = run.overview.descent?.find(({ agent }) => agent === name)?.founder ?? name;
  const index = run.overview.agents.findIndex((agent) => agent.name === founder);
  return index < 0 ? "var(--faint)" : `var(--agent-${index % AGENT_COLOURS})`;
}

export const named = (name, colour = colourOf(name)) => h("span", {}, h("span.dot", { style: { background: colour } }), name);
