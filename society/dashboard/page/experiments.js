// Two runs side by side, and each protocol's contrasts.

import { inPoints, interval, reachOf } from "charts";
import { sideBySide } from "comparison";
import { card, folded, h, note, table } from "dom";
import { source } from "source";
import { counted, percent, whole } from "wording";

export async function experimentsView() {
  const { protocols, beside } = await source.experiments();
  return [
    h("h2", {}, "Two runs side by side"),
    beside ? sideBySide(beside) : note("To compare this run with another, give “--beside OTHER_RUN_DIR” to “society dashboard” or “society export”."),
    h("h2", {}, "Frozen protocols"),
    note("These are experiments of their own, and no part of this run. Each contrast is a difference with its paired 95% interval. Unless it says otherwise, it is of pass@2, in points, and clears only if the whole interval is above 0."),
    protocols.map(protocol),
  ];
}

function protocol({ name, title, contrasts, arms }) {
  const reach = reachOf(contrasts.filter(isOfScore).flatMap((each) => (each.published ? [each, each.published] : [each])));
  const armRows = arms.map((arm) => [arm.arm, arm.draw, whole(arm.tasks), percent(arm.pass_at_2), arm.cpu_seconds_per_task.toFixed(3)]);
  const section = card([name, title && `: ${title}`],
    contrasts.map((each) => (isOfScore(each) ? contrast(each, reach) : otherContrast(each))),
    folded(`arms/${name}`, "Arms", table(["Arm", "Draw", "Tasks", "pass@2", "CPU-seconds a task"], armRows)));
  section.dataset.protocol = name;
  return section;
}

const isOfScore = ({ measure, expect }) => measure === "solved" && expect === "higher";
const figure = (value, signDisplay) => value?.toLocaleString("en-US", { signDisplay, ...(Math.abs(value) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 }) }) ?? "no value";
const heading = (each) => h("div", {}, h(each.primary ? "b" : "span", {}, each.name), note(`${each.primary ? "primary; " : ""}${counted(each.tasks, "task")} of “${each.draw}”`));

function otherContrast(each) {
  const [difference, low, high] = [each.difference, each.low, each.high].map((value) => figure(value, "exceptZero"));
  return h(".contrast", {},
    heading(each),
    h("div", {}, `${difference} (${each.low == null ? "too few values" : `${low} to ${high}`}) `, h(`span.badge.${each.clears ? "good" : "faint"}`, {}, each.clears ? "clears" : "does not clear")),
    note(`${each.unit === "points" ? `${each.measure}, % of tasks` : each.unit}: ${figure(each.first_value)} against ${figure(each.other_value)}; expected ${each.expect}`));
}

function contrast(each, reach) {
  const [word, kind] = each.clears ? ["clears", "good"] : each.high < 0 ? ["worse", "bad"] : ["does not clear", "faint"];
  return h(".contrast", {},
    heading(each),
    h("div", {}, inPoints(each), " ", h(`span.badge.${kind}`, {}, word), each.published && note(`published, in grey: ${inPoints(each.published)}`)),
    interval(each, reach, each.published));
}
