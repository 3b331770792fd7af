"""How to start one agent: the choices of `society attach`, which are also a roster's `[[agent]]` table."""

import json
import re
import shlex
import shutil
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, field

from agents.upbringing import PlainUpbringing
from dsl.inputs import InputError, brief, checked, inside, read_json
from protocols.invite import Invite
from protocols.messages import Payout
from protocols.values import BROKER_NAME, NAME_PATTERN, Record

MAX_JOBS = 64
# They travel in a command line, where Linux allows 128 KB a word.
MAX_ARGS_BYTES = 1 << 15
# An attached agent that is stopped waits so long for its sealed bids to be revealed. More would save more stakes
# but make Ctrl-C slow. Guessed.
WIND_DOWN_SECONDS = 3.0
# What an agent's `offers` may be, other than a file: none, a network that has learned nothing, or a fixed rule.
NAMED_OFFERS = ("none", "untrained", "until-sure")
# Far above what any built-in rules give, and far below what the ledger can count.
MAX_BALANCE, MAX_REPUTATION = 10**34, 10**9
KINDS = ("upbringing", "solver", "exec", "submission", "society")


class AgentSpec(Record, frozen=True, forbid_unknown_fields=True):
    name: str
    upbringing: str = ""
    solver: str = ""
    exec: str = ""
    submission: str = ""
    tasks: str = ""
    python: str = ""
    jobs: int = 1
    shadow: bool = False
    share: int | None = None
    society: str = ""
    payout: Payout | None = None
    args: dict[str, Any] = field(default_factory=dict)
    mind: str = ""
    strategy: bool = False
    offers: str = ""
    balance: Annotated[int, Meta(ge=0)] | None = None
    reputation: Annotated[int, Meta(ge=0, le=MAX_REPUTATION)] | None = None
    # For some of its `args`, the values that a child's may have.
    choices: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def description(self) -> str:
        """Goes in the journal, which is shared, so it leaves out folders and a command's arguments."""
        if self.exec:
            return f"exec {Path(self.command[0]).name}"
        return f"{self.kind} {Path(getattr(self, self.kind)).name}"

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind))

    @property
    def command(self) -> list[str]:
        try:
            words = shlex.split(self.exec)
        except ValueError as error:
            raise InputError(f"exec {brief(self.exec)}: {error}") from None
        return words or [self.exec]

    @property
    def solver_parts(self) -> tuple[str, str]:
        file, _, function = self.solver.rpartition(":")
        if not file or not function.isidentifier():
            raise InputError(f"solver {self.solver}: name a file and a function or class, as in my_solver.py:solve")
        return file, function

    @property
    def upbringing_name(self) -> str:
        """Its own, or that of the mind whose candidates it is given. Empty if it has neither."""
        return self.upbringing or self.mind

    def check(self, folder: Path) -> None:
        """Raises `InputError` for what can be seen to be wrong without running anything in `folder`."""
        check_name(self.name)
        if sum(bool(getattr(self, kind)) for kind in KINDS) != 1:
            raise InputError(f"give exactly one of {', '.join(KINDS)}")
        if bool(self.tasks) != bool(self.submission):
            raise InputError("submission and tasks go together: the tasks say which puzzle each id stands for")
        if self.python and not self.solver:
            raise InputError("python goes only with solver")
        if not 1 <= self.jobs <= (MAX_JOBS if self.solver or self.exec else 1):
            raise InputError(f"jobs is from 1 to {MAX_JOBS}, and goes only with solver or exec")
        if self.share is not None and (self.share < 1 or not (self.upbringing or self.society or self.mind)):
            raise InputError("share is at least 1, and goes only with upbringing, society or mind")
        self._check_strategy()
        self._check_offers(folder)
        self._check_standing()
        for file in (self.solver and self.solver_parts[0], self.submission):
            if file and not (folder / file).is_file():
                raise InputError(f"{file}: no such file")
        for program in (self.python, self.exec and self.command[0]):
            if program and not shutil.which(folder.absolute() / program if "/" in program else program):
                raise InputError(f"{program}: no such program, or it is not executable")

    def _check_offers(self, folder: Path) -> None:
        if self.offers and not self.upbringing:
            raise InputError("offers goes only with upbringing")
        if self.offers not in ("", *NAMED_OFFERS) and not (folder / self.offers).is_file():
            raise InputError(f"offers {self.offers}: no such file, and not {' or '.join(NAMED_OFFERS)}")

    def _check_standing(self) -> None:
        if self.shadow and (self.balance, self.reputation) != (None, None):
            raise InputError("a shadow has no balance and no reputation")
        if (self.balance or 0) > MAX_BALANCE:
            raise InputError(f"a balance is at most {MAX_BALANCE:.0e}")
        for name, values in self.choices.items():
            if name not in self.args or self.args[name] not in values:
                raise InputError(f"choices {brief(name)}: name one of its args, and list that arg's own value too")

    def _check_strategy(self) -> None:
        if self.strategy and not self.exec:
            raise InputError("strategy goes only with exec; a solver that is a class is a strategy already")
        if (self.args or self.mind) and not (self.solver or self.strategy):
            raise InputError("args and mind go only with solver, or with exec and strategy")
        try:
            size = len(json.dumps([self.args, self.choices] if self.choices else self.args, allow_nan=False))
        except (TypeError, ValueError):
            raise InputError("args hold only text, finite numbers, true, false, lists and tables") from None
        if size > MAX_ARGS_BYTES:
            raise InputError(f"args are at most {MAX_ARGS_BYTES >> 10} KB; put more in a file, and pass its name")


class Plugin(Record, frozen=True):
    """A plug-in's file, with the hash of its code. An installed one has a `module`, and `path` is its package's."""

    name: str
    sha256: str
    path: str
    module: str = ""


class Launch(Record, frozen=True):
    """An agent process's argument. `folder` is where the spec's paths start; a member is on the roster.

    One with an `invite` has no `run_dir`. If it `stays`, it serves run after run.
    One with a `cluster` thinks there. A mind that `trains_in` a folder keeps its offer network's snapshots there.
    """

    spec: AgentSpec
    folder: str
    run_dir: str
    upbringing: PlainUpbringing | None
    member: bool = False
    budget_bps: int = 10_000
    restarted: bool = False
    invite: str = ""
    stays: bool = False
    cluster: str = ""
    plugins: tuple[Plugin, ...] = ()
    trains_in: str = ""

    @property
    def grace_seconds(self) -> float:
        """How long it may take to stop. A society must first see its own members off."""
        return (20.0 if self.spec.society else 3.0) + (0 if self.member else WIND_DOWN_SECONDS)


def check_name(name: str) -> None:
    if not re.match(NAME_PATTERN, name) or name == BROKER_NAME:
        raise InputError(
            f"name {brief(name)}: use 1 to 32 of A-Z, a-z, 0-9, dot, dash and underscore, "
            f"starting with a letter or digit, and not {BROKER_NAME}"
        )


def read_invite(path: Path) -> Invite:
    with inside(f"{path}: not an invite"):
        return checked(read_json(path), Invite)
