"""A run's choices, all checked before anything is started or written."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from agents.library import Library
from broker.events import Settings
from chain.market import DEFAULT_MAX_SEATS
from chain.rules import RULES
from dsl import LANGUAGE_VERSION
from dsl.inputs import InputError
from dsl.sources import Source, load_tasks
from dsl.task import TaskSet
from protocols.run_folder import RunFolder
from protocols.values import Amount
from society.network import Near, checked_bounty
from society.roster import Roster, load_roster
from society.version import VERSION

BUDGETS = {"fast": 0.5, "standard": 3.0, "deep": 15.0}
DEFAULT_DEADLINE_SECONDS = 120.0
# Benchmarks and protocols are for measuring solvers, not for cutting slow ones off.
MEASURING_DEADLINE_SECONDS = 3600.0
# A unit is about a microsecond. The rest of the second is for the bus, the broker and a busy machine.
WORK_PER_SECOND = 800_000
_MAX_BUDGET_SECONDS = 86_400
DEFAULT_BOUNTY = Amount(1_000_000)


@dataclass(frozen=True)
class Choices:
    """The settings that a user makes, once they are checked."""

    budget_seconds: float
    rules: str
    seed: int
    blind: bool
    wait_for: int = 0
    deadline_seconds: float = MEASURING_DEADLINE_SECONDS
    learn: bool = False
    bounty: Amount = DEFAULT_BOUNTY


@dataclass(frozen=True)
class Plan:
    """A run that learns grows `library_file`, or else a library in its own folder. `notes` are for the user.

    One that `resumes` goes on from the journal in `out`.
    """

    settings: Settings
    tasks: TaskSet
    roster: Roster
    out: Path | None
    library: Library | None = None
    library_file: Path | None = None
    near: Near | None = None
    notes: tuple[str, ...] = ()
    resumes: bool = False

    def claim_folder(self) -> RunFolder:
        """Creating the journal is the claim, so two runs cannot share a folder."""
        try:
            folder = RunFolder(self.out or new_folder_name())
            folder.path.mkdir(parents=True, exist_ok=True)
            folder.journal.touch(exist_ok=self.resumes)
            if self.library:
                folder.first_skills.write_bytes(self.library.as_bytes())
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        return folder


def make_plan(
    tasks: Source,
    *,
    society: str | Path,
    budget: str | float,
    rules: str,
    limit: int | None,
    seed: int,
    out: str | Path | None,
    blind: bool,
    wait_for: int,
    deadline: float,
    learn: bool = False,
    skills: str | Path | None = None,
    bounty: str | int = DEFAULT_BOUNTY,
) -> Plan:
    """The quick checks come first, since tasks may take seconds to load."""
    folder = None if out is None else Path(out)
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        advice = "choose another --out" + ", or give --resume" * RunFolder(folder).plan.exists()
        raise InputError(f"{folder}: it already exists, and a run never overwrites; {advice}")
    check_rules(rules)
    if not 0 < deadline < math.inf:
        raise InputError(f"the deadline is a number of seconds above 0, not {deadline}")
    seconds, roster = budget_seconds(budget), load_roster(society)
    if not 0 <= wait_for <= (room := DEFAULT_MAX_SEATS - len(roster.agents)):
        raise InputError(f"this society can wait for 0 to {room} more agents, not {wait_for}")
    file = None if skills is None else Path(skills)
    library = Library.read(file) if file and (file.exists() or not learn) else None
    choices = Choices(seconds, rules, seed, blind, wait_for, deadline, learn, Amount(checked_bounty(bounty)))
    return replace(plan_for(load_tasks(tasks, limit, seed), roster, choices, folder, library), library_file=file)


def plan_for(
    tasks: TaskSet, roster: Roster, choices: Choices, out: Path | None, library: Library | None = None
) -> Plan:
    settings = Settings(
        product_version=VERSION,
        language_version=LANGUAGE_VERSION,
        source=tasks.name,
        society=roster.name,
        work=round(choices.budget_seconds * WORK_PER_SECOND),
        market="local",
        rules_version=RULES[choices.rules].version,
        max_seats=DEFAULT_MAX_SEATS,
        window=roster.window,
        skills_sha256=library.digest if library else "",
        **vars(choices),
    )
    return Plan(settings, tasks, roster.at(choices.budget_seconds), out, library)


def check_rules(rules: str) -> None:
    if rules not in RULES:
        raise InputError(f"no rules named {rules}; there are {', '.join(RULES)}")


def budget_seconds(budget: str | float) -> float:
    try:
        seconds = BUDGETS.get(str(budget)) or float(budget)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= _MAX_BUDGET_SECONDS:
        choices = f"{', '.join(BUDGETS)} or seconds above 0, up to {_MAX_BUDGET_SECONDS}"
        raise InputError(f"the budget is {choices}; not {budget}")
    return seconds


def new_folder_name(prefix: str = "") -> Path:
    """To the microsecond, so that runs which start together do not meet."""
    return Path("runs", f"{prefix}{datetime.now():%Y-%m-%d-%H%M%S-%f}")
