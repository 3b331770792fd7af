// The rounds up to some point, added up. Hidden rounds add nothing.

import { isHidden } from "run";

// As many as `society bench` has, so that the two calibration errors agree.
const BINS = 10;
// A chart is 322 units wide, so more points would only slow the drawing.
const MOST_POINTS = 300;

export function totalsOf(briefs, overview) {
  const first = new Map(Object.entries(overview.reputations ?? {}));
  const agents = new Map(overview.agents.map((agent) => [agent.name, newAgent(agent, first.get(agent.name) ?? overview.starting_reputation)]));
  const totals = { tasks: 0, scored: 0, solved: 0, outranked: 0, cpu: 0, agents, history: [] };
  const shown = briefs.filter((brief) => !isHidden(brief));
  const stride = Math.ceil(shown.length / MOST_POINTS);
  shown.forEach((brief, index) => {
    add(totals, brief);
    if (index % stride === 0 || index === shown.length - 1) totals.history.push(snapshot(totals, brief.round));
  });
  return totals;
}

export const rate = (totals, solved) => (totals.scored ? solved / totals.scored : null);

// The mean gap between what was claimed and what came true.
export function calibrationError(bins) {
  const sum = (value) => bins.reduce((total, bin) => total + value(bin), 0);
  const claims = sum((bin) => bin.claims);
  return claims ? sum((bin) => Math.abs(bin.confidence - bin.right)) / claims : null;
}

function newAgent(agent, reputation) {
  const bins = Array.from({ length: BINS }, () => ({ claims: 0, confidence: 0, right: 0 }));
  return { ...agent, solved: 0, alone: 0, aloneIn: [], earned: 0, reputation, bins, skills: new Map() };
}

function add(totals, brief) {
  totals.tasks += 1;
  totals.scored += brief.score != null;
  totals.solved += brief.score ?? 0;
  totals.outranked += Boolean(brief.outranked);
  totals.cpu += brief.cpu ?? 0;
  for (const [name, [score, alone, earned, reputation, claims, skills]] of Object.entries(brief.parts ?? {})) {
    const agent = totals.agents.get(name);
    if (!agent) continue;
    agent.solved += score;
    agent.alone += alone;
    agent.earned += earned;
    agent.reputation = reputation ?? agent.reputation;
    if (alone) agent.aloneIn.push(brief.round);
    for (const skill of skills) agent.skills.set(skill, (agent.skills.get(skill) ?? 0) + 1);
    for (const [bps, isRight] of claims) {
      const bin = agent.bins[Math.min(BINS - 1, Math.floor((bps * BINS) / 1e4))];
      bin.claims += 1;
      bin.confidence += bps / 1e4;
      bin.right += isRight;
    }
  }
}

function snapshot(totals, round) {
  const agents = [...totals.agents].map(([name, { solved, earned, reputation }]) => [name, { rate: rate(totals, solved), earned, reputation }]);
  return { round, rate: rate(totals, totals.solved), cpu: totals.cpu, agents: new Map(agents) };
}
