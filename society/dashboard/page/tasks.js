// The tasks as thumbnails, a page at a time.

import { fill, h, note } from "dom";
import { cellFor, pair, picture } from "grids";
import { isHidden, run } from "run";
import { source } from "source";
import { counted, verdict, whole } from "wording";

// Each thumbnail is a request, so a longer page fills in later. Not measured.
const PAGE = 48;
const FILTERS = new Map([
  ["all", ["All", () => true]],
  ["solved", ["Solved", (brief) => brief.score === 1]],
  ["missed", ["Missed", (brief) => brief.score < 1]],
  ["alone", ["Solved by one agent", (brief) => brief.alone]],
  ["outranked", ["Bid correctly but outranked", (brief) => brief.outranked]],
]);

const drawn = new Map();

export function tasksView(wanted, pageText) {
  const filter = FILTERS.has(wanted) ? wanted : "all";
  const shown = run.briefs.filter((brief) => !isHidden(brief));
  const chosen = shown.filter(FILTERS.get(filter)[1]);
  const pages = Math.max(1, Math.ceil(chosen.length / PAGE));
  const page = Math.min(pages, Math.max(1, parseInt(pageText) || 1));
  const chip = ([key, [label, test]]) => h("a", { href: `#/tasks/${key}`, "aria-current": key === filter }, `${label} (${whole(shown.filter(test).length)})`);
  const turn = (to, label) => to >= 1 && to <= pages && h("a", { href: `#/tasks/${filter}/${to}` }, label);
  const hidden = run.briefs.length - shown.length;
  return [
    h(".chips", {}, [...FILTERS].map(chip)),
    hidden > 0 && note(`Not shown without --unseal: ${counted(hidden, "held-out task")}.`),
    chosen.length ? h(".thumbnails", {}, chosen.slice((page - 1) * PAGE, page * PAGE).map(thumbnail)) : note("No task is in this group."),
    pages > 1 && h(".row", {}, turn(page - 1, "Previous page"), `Page ${page} of ${whole(pages)}`, turn(page + 1, "Next page")),
  ];
}

function thumbnail(brief) {
  const key = `${run.overview.id}/${brief.round}`;
  if (!drawn.has(key)) {
    if (drawn.size > 10 * PAGE) drawn.clear();
    const slot = drawn.set(key, h("div", {}, h(".pair"))).get(key);
    source.round(brief.round).then((round) => fill(slot, firstPair(round.train[0]))).catch(() => drawn.delete(key));
  }
  const right = Object.entries(brief.parts ?? {}).flatMap(([name, [score]]) => (score ? [name] : []));
  return h("a.card", { href: `#/round/${brief.round}` },
    drawn.get(key),
    h("span", {}, h("span.faint", {}, `${brief.round} `), h("b", {}, brief.task)),
    h("span", {}, verdict(brief.score)),
    right.length > 0 && h("span.faint", {}, `right: ${right.join(", ")}`));
}

function firstPair({ input, output }) {
  const small = (rows) => picture(rows, cellFor([input, output], 64, 12), { isThumbnail: true });
  return pair(small(input), small(output));
}
