"""A run's options, declared once: each field is an argument of `society.run` and a flag of `society run`."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from broker.rule_choice import RulesChoice, choose_rules
from chain.rules import DEFAULT_RULES
from dsl.inputs import InputError
from dsl.sources import Source
from protocols.values import Amount
from society.near.settings import Near, checked_bounty
from society.processes.hosting import Listener
from society.runs.budgets import budget_seconds, duration_seconds

# Room for a slow solver, against the wait for a hung one. Not measured.
DEFAULT_DEADLINE_SECONDS = 120.0
# Benchmarks and protocols are for measuring solvers, not for cutting slow ones off.
MEASURING_DEADLINE_SECONDS = 3600.0
# The most that one task gets under a time limit. It only keeps one task from taking a long limit's all.
_MOST_PACED_SECONDS = 120.0


@dataclass(frozen=True)
class Flag:
    """How an option is given on the command line, where it has the first of its types.

    One that `may_change` has no bearing on the results, so a run can resume with another. One that is
    `repeated` has that name as a flag, and is given once for each of its values.
    """

    metavar: str
    help: str
    may_change: bool = False
    repeated: str = ""


@dataclass(frozen=True)
class RunOptions:
    """As a user gives them. The properties check them, and raise `InputError`."""

    tasks: Source = None
    _: KW_ONLY
    society: Annotated[
        str | Path,
        Flag(
            "NAME|FILE.toml|DIR",
            "Which agents: arc, hand-set, paper, one built-in agent such as cells, a roster or a saved society.",
        ),
    ] = "arc"
    budget: Annotated[
        str | float | None,
        Flag("NAME|SECONDS", "CPU-seconds a task: fast (0.5), standard (3, the default) or deep (15)."),
    ] = None
    time_limit: Annotated[
        str | float | None, Flag("DURATION", "Like 45m or 11h30m: spread it over the tasks, and end on time.")
    ] = None
    rules: Annotated[
        str | RulesChoice,
        Flag("RULES", "evidence, contribution, paper or FILE.py:CLASS; with numbers, evidence:bonus_bps=2000."),
    ] = DEFAULT_RULES
    allocation: Annotated[
        str | None,
        Flag("auction|shares", "How the budget is divided. By default the roster's, which for arc is auction."),
    ] = None
    reserve: Annotated[
        float | None, Flag("PERCENT", "In an auction, what a whole budget of work must promise to add to a task.")
    ] = None
    offers: Annotated[
        str | Path | None,
        Flag("FILE|NAME", "In an auction, how minds price work: untrained, until-sure or none."),
    ] = None
    economy: Annotated[bool, Flag("", "Agents pay for their work, and leave when they cannot.")] = False
    population: Annotated[
        int | None,
        Flag("N", "In an economy, how many agents there are places for. By default 16, or the roster's."),
    ] = None
    endowment: Annotated[
        float | None, Flag("BOUNTIES", "In an economy, what an agent starts with beyond its stakes. By default 2.")
    ] = None
    limit: Annotated[int | None, Flag("N", "The first N tasks; or how many to draw, where they are drawn.")] = None
    seed: Annotated[int, Flag("N", "Draws the default sample, and synthetic and generated tasks.")] = 0
    out: Annotated[
        str | Path | None, Flag("DIR", "A new folder. By default, one under runs/.", may_change=True)
    ] = None
    blind: Annotated[bool, Flag("", "Keep the answers from the market; score afterwards.")] = False
    learn: Annotated[bool, Flag("", "Carry skills and calibration from task to task.")] = False
    skills: Annotated[
        str | Path | None, Flag("FILE", "A skill library to start from. With --learn it is made or grown.")
    ] = None
    plugins: Annotated[
        str | Path | Sequence[str | Path],
        Flag("FILE.py", "A file of your own operations, facts or minds. Repeatable.", repeated="plugin"),
    ] = ()
    wait_for: Annotated[int, Flag("N", "Start once N more agents have attached.")] = 0
    deadline: Annotated[float | None, Flag("SECONDS", "How long a task waits for a bid. By default 120.")] = None
    bind: Annotated[
        str | None, Flag("HOST:PORT", "Admit invited agents from other machines here.", may_change=True)
    ] = None
    guests: Annotated[
        str | Path | None, Flag("DIR", "The guest list. By default, the user's own.", may_change=True)
    ] = None
    cluster: Annotated[
        str, Flag("ADDRESS|local", "Share the work out over this Dask scheduler.", may_change=True)
    ] = ""
    bounty: Annotated[str | int, Flag("AMOUNT", 'For each test input: units, or like "0.01 NEAR".')] = "1000000"
    # The command makes this from several flags, which the `chain` commands share.
    chain: Near | None = None

    @property
    def settings(self) -> dict[str, Any]:
        """Those that the journal records, under their names in `Settings`. A run resumes only with the same."""
        time_limit_seconds = None if self.time_limit is None else duration_seconds(self.time_limit)
        usual_deadline = (
            MEASURING_DEADLINE_SECONDS if time_limit_seconds or self.cluster else DEFAULT_DEADLINE_SECONDS
        )
        if not 0 < (deadline := usual_deadline if self.deadline is None else self.deadline) < math.inf:
            raise InputError(f"the deadline is a number of seconds above 0, not {deadline}")
        usual_budget = _MOST_PACED_SECONDS if time_limit_seconds else "standard"
        bounty = Amount(checked_bounty(self.bounty))
        return {
            "budget_seconds": budget_seconds(usual_budget if self.budget is None else self.budget),
            **self.chosen_rules.settings(bounty),
            "seed": self.seed,
            "blind": self.blind,
            "wait_for": self.wait_for,
            "deadline_seconds": deadline,
            "learn": self.learn,
            "bounty": bounty,
            "time_limit_seconds": time_limit_seconds,
        }

    @cached_property
    def chosen_rules(self) -> RulesChoice:
        return choose_rules(self.rules)

    @property
    def listener(self) -> Listener | None:
        return Listener.at(self.bind, self.guests) if self.bind else None


def measuring(**options: Any) -> RunOptions:
    """For a benchmark, a sweep or a protocol."""
    return RunOptions(**options, deadline=MEASURING_DEADLINE_SECONDS)
