"""A seed's run under faults, held against the same run without them."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec import structs

from agents.spec import AgentSpec
from broker import events
from broker.journal.store import chained_rows
from broker.journal.verify import verify_journal
from chain.rules import BUILT_IN_RULES
from dsl.task import TaskSet
from protocols.outcomes import LotEnded
from society.runs.evolution import with_births
from society.runs.options import RunOptions
from society.runs.plan import Plan, plan_for
from society.runs.roster import Roster
from society.simulation.clock import JumpingLoop
from society.simulation.faulty_bus import FaultRates
from society.simulation.fixtures import mirror_tasks
from society.simulation.invariants import hold
from society.simulation.world import Faults, World

_DEADLINE_SECONDS = 15.0
_LONGEST_RUN_SECONDS = 3600
_BALANCES = (0, 70_000, 1_100_000, 12_000_000)


@dataclass(frozen=True)
class Trial:
    """`happened` counts faults and events by kind. `breach` is empty if all held."""

    seed: int
    happened: Counter[str]
    breach: str = ""


def try_seed(seed: int) -> Trial:
    rng = Random(seed)
    plan, faults = _plan(rng), _faults(rng)
    happened: Counter[str] = Counter()
    try:
        journal = _run(plan, faults, rng, happened)
        happened.update(event.tag for event in journal)
        # Whoever is away for too long is done without, and that does change the results.
        if not any(isinstance(event, events.Departed | events.DeadlineMissed) for event in journal):
            happened["compared"] = 1
            calm = _run(plan, Faults(), rng, Counter())
            hold(_endings(journal) == _endings(calm), "the results differ from those of a run without faults")
            hold(_sales(journal) == _sales(calm), "the sales differ from those of a run without faults")
            hold(_accounts(journal) == _accounts(calm), "the accounts differ from those of a run without faults")
    except Exception as error:
        return Trial(seed, happened, _cause(error))
    return Trial(seed, happened)


def _plan(rng: Random) -> Plan:
    """A run with an auction has fewer tasks, since each takes more messages."""
    agents = tuple(AgentSpec(f"member-{number}", "guesser", share=1) for number in range(rng.randint(1, 3)))
    allocation, most_tasks = ("auction", 4) if rng.random() < 0.4 else ("shares", 8)
    roster = Roster("simulated", agents, {}, Path(), window=rng.randint(1, 4), allocation=allocation)
    if allocation == "auction" and rng.random() < 0.4:
        return _evolution(rng, roster)
    rules, blind = rng.choice(list(BUILT_IN_RULES)), rng.random() < 0.2
    guests, learn = rng.randint(0, 2), rng.random() < 0.5
    options = RunOptions(
        budget=1, rules=rules, blind=blind, wait_for=guests, deadline=_DEADLINE_SECONDS, learn=learn
    )
    return plan_for(TaskSet("mirrors", mirror_tasks(rng, rng.randint(2, most_tasks))), roster, options)


def _evolution(rng: Random, roster: Roster) -> Plan:
    """Some start nearly broke and some rich, so that a few rounds bring births and deaths."""
    agents = tuple(
        structs.replace(agent, balance=rng.choice(_BALANCES), reputation=rng.choice((None, 0, 700)))
        for agent in roster.agents
    )
    options = RunOptions(
        budget=1,
        rules=rng.choice(list(BUILT_IN_RULES)),
        economy=True,
        population=max(1, len(agents) + rng.randint(-1, 2)),
        wait_for=rng.randint(0, 1),
        deadline=_DEADLINE_SECONDS,
    )
    tasks = TaskSet("mirrors", mirror_tasks(rng, roster.window + rng.randint(1, 3)))
    return with_births(plan_for(tasks, replace(roster, agents=agents), options), saves_as="")


def _faults(rng: Random) -> Faults:
    """Each kind is left out of some seeds, since one fault can hide another."""

    def chance(most: float) -> float:
        return rng.random() * most * (rng.random() < 0.7)

    return Faults(
        FaultRates(chance(0.3), chance(0.3), chance(0.2)),
        chance(0.02),
        chance(0.04),
        chance(0.3),
        chance(0.05),
        chance(0.08),
    )


def _run(plan: Plan, faults: Faults, rng: Random, happened: Counter[str]) -> list[events.Event]:
    with TemporaryDirectory() as folder, asyncio.Runner(loop_factory=JumpingLoop) as runner:
        world = World(replace(plan, out=Path(folder)), faults, rng)
        try:
            runner.run(asyncio.wait_for(world.play(), _LONGEST_RUN_SECONDS))
        finally:
            happened += world.happened
        verify_journal(world.folder.journal)
        journal = [row.event() for row in chained_rows(world.folder.journal)]
    hold(journal == world.checker.durable, "the journal is not what was committed")
    hold(len(_endings(journal)) == sum(len(task.answers) for task in plan.tasks.tasks), "a lot was never settled")
    return journal


def _endings(journal: list[events.Event]) -> list[LotEnded]:
    outcomes = (event.receipt.outcome for event in journal if isinstance(event, events.Transacted))
    return [outcome for outcome in outcomes if isinstance(outcome, LotEnded)]


def _sales(journal: list[events.Event]) -> list[events.WorkSold]:
    """Timing decides how the steps of different rounds interleave."""
    return sorted((event for event in journal if isinstance(event, events.WorkSold)), key=lambda step: step.round)


def _accounts(journal: list[events.Event]) -> list[events.Charged]:
    """They name every living agent, and so tell of each birth and death."""
    return [event for event in journal if isinstance(event, events.Charged)]


def _cause(error: BaseException) -> str:
    if isinstance(error, ExceptionGroup):
        return _cause(error.exceptions[0])
    return "the run never ended" if isinstance(error, TimeoutError) else f"{type(error).__name__}: {error}"
