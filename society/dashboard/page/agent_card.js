// One agent's figures, skills and upbringing.

import { card, facts, folded, h, note } from "dom";
import { named, run } from "run";
import { calibrationError } from "totals";
import { counted, money, percent, whole } from "wording";

// `figures` are in the form of an agent of `summary.json`.
export function agentCard(agent, figures) {
  const used = [...agent.skills].sort((a, b) => b[1] - a[1]);
  const library = new Map(Object.entries(run.overview.library));
  const skill = ([name, rounds]) => h("li", { title: library.get(name) }, h("code", {}, name), ` in ${counted(rounds, "round")}`);
  const section = card(named(agent.name),
    note(agent.description, agent.shadow && " (a shadow: scored, but not ranked)"),
    facts([
      ["pass@2", percent(figures.pass_at_2)],
      ["solved alone", whole(figures.solved_alone)],
      !agent.shadow && ["earned", money(figures.earned)],
      !agent.shadow && ["reputation", whole(figures.reputation)],
      ["calibration error", calibrationError(agent.bins)?.toFixed(3) ?? "–"],
      ["parameters", whole(agent.parameters)],
      ["skills used", whole(used.length)],
    ]),
    used.length > 0 && folded(`skills/${agent.name}`, "Skills", h("ul", {}, used.map(skill))),
    agent.upbringing && folded(`upbringing/${agent.name}`, "Upbringing", facts(settings(agent.upbringing))));
  section.dataset.agent = agent.name;
  return section;
}

function settings(text) {
  const rows = (value, path) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.entries(value).flatMap(([key, inner]) => rows(inner, [...path, key]))
      : [[path.slice(-2).join(".").replace("curriculum.", ""), String(value ?? "")]];
  try {
    return rows(JSON.parse(text), []).filter(([name, value]) => name !== "version" && !["", "0", "false"].includes(value));
  } catch {
    return [["", text]];
  }
}
