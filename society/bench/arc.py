"""`society bench arc`: one blind run for each budget, with any outside solvers as shadows in the same run."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from msgspec import structs

from agents.spec import AgentSpec
from broker.journal.replay import Replay
from broker.reports.tally import Tally
from dsl.inputs import InputError, repeats
from dsl.named_sets import named_set
from dsl.variants import VARIANTS
from protocols.run_folder import RunFolder
from society.results.calibration import Bin, Claim, binned, claims_in, expected_error
from society.runs.options import measuring
from society.runs.plan import Plan, make_plan

SOCIETY = "society"
BEST_AGENT = "any mind"
_SUBSETS = {"dev": ("arc1-train", "arc2-new", "dev-study", "dev-check"), "arc1-train": ("dev-check",)}


@dataclass(frozen=True)
class Result:
    """`pass_at_2` is by set. `alone` counts lots that no other mind got; `alone_ids` omits held-out tasks.

    The society's `calibration` is that of all its minds' bids together.
    """

    solver: str
    budget_seconds: float
    cpu_seconds_per_task: float
    pass_at_2: dict[str, float | None]
    alone: int | None = None
    alone_ids: tuple[str, ...] = ()
    grids_per_second: float | None = None
    calibration: tuple[Bin, ...] = ()
    calibration_error: float | None = None

    def with_calibration(self, claims: Iterable[Claim]) -> "Result":
        return replace(self, calibration=(bins := binned(claims)), calibration_error=expected_error(bins))


def plan_run(
    tasks: str,
    society: str,
    budget: str,
    peers: Sequence[AgentSpec],
    variant: str | None,
    limit: int | None,
    seed: int,
    out: Path,
    allocation: str | None = None,
) -> Plan:
    """Its folder is named after the budget, and may hold a run already."""
    if variant not in (None, *VARIANTS):
        raise InputError(f"no variant named {variant}; there are {', '.join(VARIANTS)}")
    options = measuring(tasks=tasks, society=society, budget=budget, limit=limit, seed=seed, blind=True)
    plan = make_plan(replace(options, allocation=allocation))
    names = [SOCIETY, *(agent.name for agent in (*plan.roster.agents, *peers))]
    if repeats(names):
        raise InputError(f"each solver needs a name of its own: {', '.join(names)}")
    if variant:
        rng = random.Random(seed)
        changed = replace(plan.tasks, tasks=tuple(VARIANTS[variant](task, rng) for task in plan.tasks.tasks))
        source = f"{plan.settings.source}, {variant}"
        settings = structs.replace(plan.settings, source=source, puzzles_sha256=changed.puzzles_sha256())
        plan = replace(plan, tasks=changed, settings=settings)
    roster = replace(plan.roster, agents=(*plan.roster.agents, *peers))
    return replace(plan, roster=roster, out=out / f"{plan.settings.budget_seconds:g}s")


def is_done(plan: Plan) -> bool:
    """Whether its folder holds this very run, complete. Anything else there is refused."""
    assert plan.out
    if not RunFolder(plan.out).journal.exists():
        return False
    summary, settings = Replay.of(plan.out).summary(), plan.settings
    found = (summary.status, summary.source, summary.society, summary.seed, summary.tasks, summary.allocation)
    wanted = (
        "complete",
        settings.source,
        settings.society,
        settings.seed,
        len(plan.tasks.tasks),
        settings.allocation,
    )
    if found != wanted or {agent.name for agent in summary.agents} != {agent.name for agent in plan.roster.agents}:
        raise InputError(f"{plan.out}: it holds an unfinished or different run; remove it, or choose another --out")
    return True


def results(folder: Path, tasks: str) -> list[Result]:
    replay = Replay.of(folder)
    summary = replay.summary()
    subsets = {name: {task.id for task in named_set(name)} for name in _SUBSETS.get(tasks, ())}
    tallies = {name: Tally() for name in (summary.source, *subsets)}
    alone_ids: defaultdict[str, dict[str, None]] = defaultdict(dict)
    claims: list[Claim] = []
    for record in replay.rounds(unseal=True):
        claims += claims_in(record)
        for name, tally in tallies.items():
            if name not in subsets or record.task_id in subsets[name]:
                tally.add(record)
        for lot in () if record.held_out else record.lots:
            for name in lot.lone_solvers():
                alone_ids[name][record.task_id] = None

    def rates(solved: dict[str, Fraction]) -> dict[str, float | None]:
        return {name: tally.rate(solved[name]) for name, tally in tallies.items()}

    budget, cost = summary.budget_seconds, summary.cpu_seconds_per_task or 0.0
    minds = {agent.name for agent in summary.agents if not agent.shadow}
    whole = Result(SOCIETY, budget, cost, rates({name: tally.solved for name, tally in tallies.items()}))
    rows = [
        whole.with_calibration(claim for claim in claims if claim.agent in minds),
        Result(BEST_AGENT, budget, cost, rates({name: tally.solved_by_any for name, tally in tallies.items()})),
    ]
    for agent in summary.agents:
        own = rates({name: tally.agents[agent.name].solved for name, tally in tallies.items()})
        speed = agent.grids / agent.cpu_seconds if agent.grids else None
        ids = tuple(alone_ids[agent.name])
        row = Result(agent.name, budget, agent.cpu_seconds / summary.tasks, own, agent.solved_alone, ids, speed)
        rows.append(row.with_calibration(claim for claim in claims if claim.agent == agent.name))
    return rows
