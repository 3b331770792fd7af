// Moving through the rounds: buttons, a scrubber and keys.

import { address, rewrite } from "address";
import { fill, h } from "dom";
import { isLive, lastRound, pause, place, run } from "run";
import { whole } from "wording";

const SPEEDS = [0.5, 1, 3, 10];

// `draw` shows the place that has been reached, and resolves when it is on the screen.
export function player(draw) {
  let turn = 0;
  const furthest = () => (run.overview.reading ? run.overview.planned : lastRound());
  const show = (detail, playing = false) => {
    turn += 1;
    place.playing = playing;
    rewrite(address.view, detail);
    return draw();
  };
  const go = (round, playing) => show(Math.max(1, Math.min(round, furthest())), playing);

  async function toggle() {
    if (place.playing || place.following) return go(place.round);
    let round = place.round >= lastRound() && !isLive() ? 1 : place.round + 1;
    for (; round < lastRound(); round += 1) {
      const mine = turn + 1;
      await Promise.all([go(round, true), pause(1000 / speed.value)]);
      if (turn !== mine || !place.playing) return;
    }
    return toEnd();
  }

  const toEnd = () => (run.overview.state === "complete" ? go(lastRound()) : show("latest"));
  const keys = new Map(Object.entries({
    " ": toggle,
    ArrowLeft: ({ shiftKey }) => go(place.round - (shiftKey ? 10 : 1)),
    ArrowRight: ({ shiftKey }) => go(place.round + (shiftKey ? 10 : 1)),
    Home: () => go(1),
    End: toEnd,
  }));
  const button = (id, label, key, title) => h("button", { id, title, onclick: keys.get(key) }, label);
  const play = button("play", "Play", " ", "Space");
  const end = button("end", "Last", "End", "End");
  const scrubber = h("input", { id: "scrubber", type: "range", min: 1, "aria-label": "round", oninput: ({ target }) => go(+target.value) });
  const typed = h("input", { id: "number", type: "number", min: 1, "aria-label": "round number", onchange: ({ target }) => go(parseInt(target.value) || 1) });
  const speed = h("select.wide-only", { "aria-label": "rounds a second" }, SPEEDS.map((value) => h("option", { value, selected: value === 1 }, `${value} a second`)));
  const count = h("span.faint");
  const element = h(".row", {}, play, button("back", "‹ Back", "ArrowLeft", "Left arrow"), button("next", "Next ›", "ArrowRight", "Right arrow"), end, scrubber, typed, count, speed);

  function refresh() {
    fill(play, place.playing || place.following ? "Pause" : "Play");
    fill(end, isLive() ? "Follow" : "Last").setAttribute("aria-pressed", place.following);
    fill(count, `of ${whole(run.overview.planned)}`);
    scrubber.max = typed.max = furthest();
    scrubber.value = place.round;
    if (document.activeElement !== typed) typed.value = place.round;
  }

  return { element, refresh, keys };
}
