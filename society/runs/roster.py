"""Who is in a society: a built-in roster, one upbringing alone, or a TOML file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from agents.spec import AgentSpec
from agents.upbringing import (
    ARC_MINDS,
    BUILT_IN,
    PAPER_LEARNERS,
    Upbringing,
    load_upbringing,
    parse_upbringing,
    with_seed,
)
from chain.market import DEFAULT_MAX_SEATS
from dsl.inputs import InputError, checked, inside, read_toml, repeats
from protocols.values import UNIT_BPS

# A wider window keeps more cores busy, but ranks bids by older reputations. Not measured.
DEFAULT_WINDOW = 8
MAX_WINDOW = 32
MAX_NESTING = 3

Window = Annotated[int, msgspec.Meta(ge=1, le=MAX_WINDOW)]

SOCIETIES = {"arc": (*ARC_MINDS, "core"), "hand-set": ARC_MINDS, "paper": PAPER_LEARNERS}
_LEAST_BUDGETS = {"arc": {"core": 3.0}}
_HAND_SET_SHARES = {"cells": 7, "composer": 1, "objects": 10, "patterns": 2}


@dataclass(frozen=True)
class Roster:
    """`folder` is where the agents' relative paths start. `window` is the number of tasks in flight."""

    name: str
    agents: tuple[AgentSpec, ...]
    upbringings: dict[str, Upbringing]
    folder: Path
    window: int = DEFAULT_WINDOW
    # The default share of each agent that is itself a society.
    society_shares: dict[str, int] = field(default_factory=dict)
    # Those who take part only from this many CPU-seconds a task.
    least_budgets: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, upbringings: dict[str, Upbringing], window: int = DEFAULT_WINDOW) -> "Roster":
        """An agent for each upbringing, under its name."""
        return cls(
            name, tuple(AgentSpec(each, upbringing=each) for each in upbringings), upbringings, Path.cwd(), window
        )

    def at(self, budget_seconds: float) -> "Roster":
        """Without those who do not pay for their time at this budget."""
        spared = {name for name, least in self.least_budgets.items() if budget_seconds < least}
        agents = tuple(agent for agent in self.agents if agent.name not in spared)
        upbringings = {name: each for name, each in self.upbringings.items() if name not in spared}
        return replace(self, agents=agents, upbringings=upbringings, least_budgets={})

    def reseeded(self, seed: int) -> "Roster":
        return replace(self, upbringings={name: with_seed(each, seed) for name, each in self.upbringings.items()})

    def budget_bps(self, agent: AgentSpec) -> int:
        """A shadow takes nothing from the others, and gets what its share would be beside them."""
        total = sum(self._share(other) for other in self.agents if not other.shadow or other is agent)
        return UNIT_BPS * self._share(agent) // max(1, total)

    @property
    def total_share(self) -> int:
        return sum(self._share(agent) for agent in self.agents if not agent.shadow)

    def _share(self, agent: AgentSpec) -> int:
        own = self.upbringings[agent.name].share if agent.upbringing else self.society_shares.get(agent.name, 0)
        return agent.share or own


class _RosterFile(msgspec.Struct, forbid_unknown_fields=True):
    agent: list[dict[str, object]] = []
    version: Literal[1] = 1
    window: Window = DEFAULT_WINDOW


def load_roster(society: str | Path, folder: Path = Path(), nesting: int = 0) -> Roster:
    """A file's path starts from `folder`."""
    if society == "hand-set":
        tables = {mind: {"mind": mind, "share": share} for mind, share in _HAND_SET_SHARES.items()}
        return Roster.of("hand-set", {mind: parse_upbringing(table) for mind, table in tables.items()})
    if isinstance(society, str) and (society in SOCIETIES or society in BUILT_IN):
        upbringings = {name: load_upbringing(name) for name in SOCIETIES.get(society, (society,))}
        # The paper settles each task before it posts the next.
        roster = Roster.of(society, upbringings, window=1 if society == "paper" else DEFAULT_WINDOW)
        return replace(roster, least_budgets=_LEAST_BUDGETS.get(society, {}))
    path = folder / society
    if not path.is_file():
        names = ", ".join((*SOCIETIES, *BUILT_IN))
        raise InputError(f"{society}: no such roster file, and not a society or upbringing ({names})")
    with inside(path):
        return _read_roster(path, nesting)


def _read_roster(path: Path, nesting: int) -> Roster:
    tables, folder = read_toml(path), path.absolute().parent
    if tables.keys() & {"mind", "like"}:
        tables = {"agent": [{"name": path.stem, "upbringing": path.name}]}
    content = checked(tables, _RosterFile)
    if not 1 <= len(content.agent) <= DEFAULT_MAX_SEATS:
        raise InputError(f"a roster has from 1 to {DEFAULT_MAX_SEATS} [[agent]] tables")
    agents, upbringings, shares = [], {}, {}
    for number, table in enumerate(content.agent, 1):
        with inside(f"agent {number}"):
            agents.append(agent := checked(table, AgentSpec))
            agent.check(folder)
            if upbringing := agent.load_upbringing(folder):
                upbringings[agent.name] = upbringing
            if agent.society:
                if nesting == MAX_NESTING:
                    raise InputError(f"societies nest at most {MAX_NESTING} deep, and none may hold itself")
                shares[agent.name] = load_roster(agent.society, folder, nesting + 1).at(0).total_share
    for name, count in repeats(agent.name for agent in agents):
        raise InputError(f"{count} agents are named {name}")
    return Roster(path.name, tuple(agents), upbringings, folder, content.window, shares)
