// Charts in SVG. A series has a `name`, a `colour` and `points`, each of which is [x, y] or [x, y, radius].

import { h, svg } from "dom";
import { named } from "run";
import { signed } from "wording";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 230, 62, 384, 10, 190];

export function chart(series, { across, xText, yText, xRange, yRange, joined = true }) {
  const points = series.flatMap((each) => each.points);
  const xTicks = ticks(xRange ?? points.map(([x]) => x), xRange ? 0 : 1);
  const yTicks = ticks(yRange ?? [0, ...points.map(([, y]) => y)], 0);
  const [x, y] = [scale(xTicks, LEFT, RIGHT), scale(yTicks, BOTTOM, TOP)];
  const drawn = ({ name, colour, points, width = 1.5 }) => [
    (joined || !name) && svg("polyline", { points: points.map((at) => `${x(at[0])},${y(at[1])}`).join(" "), fill: "none", "stroke-width": width, style: { stroke: colour } }),
    name && (joined ? points.slice(-1) : points).map((at) => svg("circle", { cx: x(at[0]), cy: y(at[1]), r: at[2] ?? 2.5, opacity: 0.75, style: { fill: colour } }, svg("title", {}, `${name}: ${yText(at[1])}`))),
  ];
  const picture = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `A chart by ${across}` },
    yTicks.map((tick) => [
      svg("line", { class: "rule", x1: LEFT, x2: RIGHT, y1: y(tick), y2: y(tick) }),
      svg("text", { x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, yText(tick))]),
    xTicks.map((tick) => svg("text", { x: x(tick), y: BOTTOM + 18, "text-anchor": "middle" }, xText(tick))),
    svg("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, across),
    series.map(drawn));
  return [picture, h(".row.faint", {}, series.filter((each) => each.name).map((each) => named(each.name, each.colour)))];
}

// A difference in points with its interval, on an axis from −reach to reach. `theirs` is drawn faintly below it.
export function interval({ difference_pp, low, high }, reach, theirs) {
  const x = scale([-reach, reach], 24, WIDTH - 24);
  const bar = (each, y, colour) => svg("g", { style: { stroke: colour, fill: colour } },
    svg("line", { x1: x(each.low), x2: x(each.high), y1: y, y2: y, "stroke-width": 3 }),
    svg("circle", { cx: x(each.difference_pp), cy: y, r: 4.5 }));
  return svg("svg", { viewBox: `0 0 ${WIDTH} 50`, role: "img", "aria-label": `${signed(difference_pp)}, from ${signed(low)} to ${signed(high)}` },
    svg("line", { class: "rule", x1: x(-reach), x2: x(reach), y1: 34, y2: 34 }),
    svg("line", { x1: x(0), x2: x(0), y1: 2, y2: 34, "stroke-dasharray": "3 2", style: { stroke: "var(--faint)" } }),
    [-reach, 0, reach].map((tick) => svg("text", { x: x(tick), y: 47, "text-anchor": "middle" }, tick > 0 ? `+${tick}` : tick)),
    theirs && bar(theirs, 26, "var(--faint)"),
    bar({ difference_pp, low, high }, theirs ? 12 : 18, low > 0 ? "var(--good)" : high < 0 ? "var(--bad)" : "var(--accent)"));
}

export const inPoints = ({ difference_pp, low, high }) => `${signed(difference_pp)} points (${signed(low)} to ${signed(high)})`;
export const reachOf = (intervals) => ticks([0, 1, ...intervals.flatMap(({ low, high }) => [Math.abs(low), Math.abs(high)])], 1).at(-1);

const scale = (ticks, from, to) => (value) => (from + ((to - from) * (value - ticks[0])) / (ticks.at(-1) - ticks[0])).toFixed(1) * 1;

// About five round numbers that span the values.
function ticks(values, leastStep) {
  const [low, high] = values.length ? [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))] : [0, 1];
  const rough = Math.max((high - low) / 5 || 1, leastStep);
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough * 0.999);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(1, Math.ceil(high / step - 1e-9) - first) + 1 }, (_, index) => (first + index) * step);
}
