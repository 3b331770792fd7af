"""Who is in a society: a built-in roster, one upbringing alone, or a TOML file."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from agents.spec import AgentSpec
from agents.upbringings import MINDS, PAPER_UPBRINGINGS, UPBRINGINGS
from chain.market import DEFAULT_MAX_SEATS
from dsl.inputs import InputError, inside, read_text
from protocols.values import UNIT_BPS

DEFAULT_WINDOW = 8
MAX_WINDOW = 32

_SOCIETIES = {"arc": tuple(MINDS), "paper": tuple(PAPER_UPBRINGINGS)}


@dataclass(frozen=True)
class Roster:
    """`folder` is where the agents' relative paths start. `window` is the number of tasks in flight."""

    name: str
    agents: tuple[AgentSpec, ...]
    folder: Path
    window: int = DEFAULT_WINDOW

    def budget_bps(self, agent: AgentSpec) -> int:
        """A shadow takes nothing from the others, and gets what its share would be beside them."""
        total = sum(_share(other) for other in self.agents if not other.shadow or other is agent)
        return UNIT_BPS * _share(agent) // max(1, total)


class _RosterFile(msgspec.Struct, forbid_unknown_fields=True):
    agent: list[dict[str, object]] = []
    version: Literal[1] = 1
    window: Annotated[int, msgspec.Meta(ge=1, le=MAX_WINDOW)] = DEFAULT_WINDOW


def load_roster(society: str | Path) -> Roster:
    if isinstance(society, str) and (society in _SOCIETIES or society in UPBRINGINGS):
        agents = tuple(AgentSpec(name, upbringing=name) for name in _SOCIETIES.get(society, (society,)))
        # The paper settles each task before it posts the next.
        return Roster(society, agents, Path.cwd(), window=1 if society == "paper" else DEFAULT_WINDOW)
    path = Path(society)
    if not path.is_file():
        names = ", ".join((*_SOCIETIES, *UPBRINGINGS))
        raise InputError(f"{society}: no such roster file, and not a society or upbringing ({names})")
    with inside(path):
        return _read_roster(path)


def _read_roster(path: Path) -> Roster:
    try:
        content = msgspec.convert(tomllib.loads(read_text(path)), _RosterFile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(str(error)) from None
    if not 1 <= len(content.agent) <= DEFAULT_MAX_SEATS:
        raise InputError(f"a roster has from 1 to {DEFAULT_MAX_SEATS} [[agent]] tables")
    folder = path.absolute().parent
    agents = tuple(_read_agent(number, table, folder) for number, table in enumerate(content.agent, 1))
    [(name, count)] = Counter(agent.name for agent in agents).most_common(1)
    if count > 1:
        raise InputError(f"{count} agents are named {name}")
    return Roster(path.name, agents, folder, content.window)


def _read_agent(number: int, table: dict[str, object], folder: Path) -> AgentSpec:
    with inside(f"agent {number}"):
        try:
            agent = msgspec.convert(table, AgentSpec)
        except msgspec.ValidationError as error:
            raise InputError(str(error)) from None
        agent.check(folder)
        return agent


def _share(agent: AgentSpec) -> int:
    return agent.share or (UPBRINGINGS[agent.upbringing].share if agent.upbringing else 0)
