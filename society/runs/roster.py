"""Who is in a society: a built-in roster, one upbringing alone, a TOML file, or a saved society's folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from agents.learning.training_inputs import own_tasks
from agents.minds.skills.library import Library
from agents.registry import built_in_upbringings, load_upbringing, parse_upbringing
from agents.registry.plugins import Plugins, distinct, using, with_files
from agents.registry.table import SOCIETIES
from agents.spec import AgentSpec, Plugin
from agents.upbringing import PlainUpbringing, Upbringing, with_seed
from chain.market import DEFAULT_MAX_SEATS
from dsl.inputs import InputError, brief, checked, inside, read_toml, repeats
from protocols.codec import to_plain
from protocols.values import UNIT_BPS
from society.population.society_folder import MANIFEST, read_society

# A wider window keeps more cores busy, but ranks bids by older reputations. Not measured.
DEFAULT_WINDOW = 8
MAX_WINDOW = 32
MAX_NESTING = 3
# In percent: the least chance of turning a task that a whole budget's worth of work must promise.
DEFAULT_RESERVE = 2.0
# About what doubling the budget adds to the score of `arc`. Against 2, it saves a tenth of the time.
_ARC_RESERVE = 5.0
MIN_RESERVE, MAX_RESERVE = 0.01, 10_000

# For some of a roster's tables, by name, the keys to change. `args` are changed one by one.
Changes = Mapping[str, Mapping[str, Any]]
Window = Annotated[int, msgspec.Meta(ge=1, le=MAX_WINDOW)]
Allocation = Literal["shares", "auction"]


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
    # The agents' names of each table that has a `count`.
    copies: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Every agent's, and those that only the societies among them have.
    plugins: Plugins = ()
    nested_plugins: Plugins = ()
    allocation: str = "shares"
    reserve: float = DEFAULT_RESERVE
    # A saved society's skills.
    library: Library | None = None

    @classmethod
    def of(cls, name: str, upbringings: dict[str, Upbringing], window: int = DEFAULT_WINDOW) -> "Roster":
        """An agent for each upbringing, under its name."""
        return cls(
            name, tuple(AgentSpec(each, upbringing=each) for each in upbringings), upbringings, Path.cwd(), window
        )

    @property
    def all_plugins(self) -> Plugins:
        return distinct((*self.plugins, *self.nested_plugins))

    @property
    def reserve_bps(self) -> int:
        return round(self.reserve * UNIT_BPS / 100)

    @property
    def reputations(self) -> dict[str, int]:
        return {agent.name: agent.reputation for agent in self.agents if agent.reputation is not None}

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """Each table's agents, by the table's name. Most tables have one agent, of that name."""
        tables = {agent: table for table, agents in self.copies.items() for agent in agents}
        names = (tables.get(agent.name, agent.name) for agent in self.agents)
        return {name: self.copies.get(name, (name,)) for name in names}

    def at(self, budget_seconds: float) -> "Roster":
        """Without those who do not pay for their time at this budget."""
        spared = {name for name, least in self.least_budgets.items() if budget_seconds < least}
        agents = tuple(agent for agent in self.agents if agent.name not in spared)
        upbringings = {name: each for name, each in self.upbringings.items() if name not in spared}
        return replace(self, agents=agents, upbringings=upbringings, least_budgets={})

    def reseeded(self, seed: int) -> "Roster":
        return replace(self, upbringings={name: with_seed(each, seed) for name, each in self.upbringings.items()})

    def curriculum_notes(self) -> list[str]:
        """What each agent that is raised on first use takes from the user's tasks. Bad ones are refused here."""
        notes = []
        for upbringing, name in {each: name for name, each in reversed(self.upbringings.items())}.items():
            with inside(f"agent {name}"):
                if not getattr(upbringing, "weights", "") and (tasks := own_tasks(upbringing)):
                    notes += [f"{name}: {note}" for note in tasks.notes]
        return notes

    def budget_bps(self, agent: AgentSpec) -> int:
        """A shadow takes nothing from the others, and gets what its share would be beside them."""
        total = sum(self.share_of(other) for other in self.agents if not other.shadow or other is agent)
        return UNIT_BPS * self.share_of(agent) // max(1, total)

    @property
    def total_share(self) -> int:
        return sum(self.share_of(agent) for agent in self.agents if not agent.shadow)

    def share_of(self, agent: AgentSpec) -> int:
        upbringing = self.upbringings.get(agent.name)
        own = upbringing.share if upbringing else self.society_shares.get(agent.name, 0)
        return agent.share or own


class _AgentTable(AgentSpec, frozen=True, forbid_unknown_fields=True):
    count: Annotated[int, msgspec.Meta(ge=1, le=DEFAULT_MAX_SEATS)] | None = None

    def agents(self) -> list[AgentSpec]:
        spec = AgentSpec(**{key: getattr(self, key) for key in AgentSpec.__struct_fields__})
        names = [f"{self.name}-{number + 1}" for number in range(self.count)] if self.count else [self.name]
        return [msgspec.structs.replace(spec, name=name) for name in names]


class _RosterFile(msgspec.Struct, forbid_unknown_fields=True):
    agent: list[dict[str, Any]] = []
    version: Literal[1] = 1
    window: Window = DEFAULT_WINDOW
    plugins: tuple[str, ...] = ()
    allocation: Allocation = "shares"
    reserve: Annotated[float, msgspec.Meta(ge=MIN_RESERVE, le=MAX_RESERVE)] = DEFAULT_RESERVE


@dataclass(frozen=True)
class _Source:
    """A roster's tables as they were read. A saved society has its agents' upbringings, by name, as `raised`."""

    name: str
    folder: Path
    tables: dict[str, Any]
    raised: dict[str, PlainUpbringing] | None = None

    def upbringing_of(self, agent: AgentSpec) -> Upbringing:
        if self.raised is None:
            return load_upbringing(agent.upbringing_name, self.folder)
        return parse_upbringing(self.raised[agent.name], self.folder)


def built_in_names() -> tuple[str, ...]:
    """Of the societies, and of the upbringings, each of which is a society of one."""
    return (*SOCIETIES, *built_in_upbringings())


def load_roster(
    society: str | Path,
    folder: Path = Path(),
    nesting: int = 0,
    changes: Changes | None = None,
    plugins: Plugins = (),
) -> Roster:
    """A file's path starts from `folder`. Its agents have these `plugins`, and any that the file names."""
    with using(plugins):
        return _load_roster(society, folder, nesting, changes, plugins)


def _load_roster(
    society: str | Path, folder: Path, nesting: int, changes: Changes | None, plugins: Plugins
) -> Roster:
    if isinstance(society, str) and society in built_in_names():
        if changes:
            raise InputError(f"{society} is built in, and only the agents of a roster file can be changed")
        return replace(_built_in_roster(society), plugins=plugins)
    path = folder / society
    if society != "" and path.is_dir():
        with inside(path):
            return _saved_roster(path, nesting, changes or {}, plugins)
    if not path.is_file():
        names = ", ".join(built_in_names())
        raise InputError(f"{society}: no such roster file, and not a society or upbringing ({names})")
    with inside(path):
        if path.name == MANIFEST:
            raise InputError("it is only a part of a saved society; give its folder")
        return _read_roster(path, nesting, changes or {}, plugins)


def _built_in_roster(name: str) -> Roster:
    """Each mind says in its registration which societies it is in."""
    built_in = built_in_upbringings().values()
    if name == "hand-set":
        tables = {
            each.name: {"mind": load_upbringing(each.name).mind, "share": each.hand_set_share}
            for each in built_in
            if each.hand_set_share
        }
        return Roster.of(name, {agent: parse_upbringing(table) for agent, table in tables.items()})
    if name not in SOCIETIES:
        return Roster.of(name, {name: load_upbringing(name)})
    members = [each for each in built_in if each.society == name]
    # The paper settles each task before it posts the next.
    window = 1 if name == "paper" else DEFAULT_WINDOW
    roster = Roster.of(name, {each.name: load_upbringing(each.name) for each in members}, window)
    least_budgets = {each.name: each.least_budget_seconds for each in members if each.least_budget_seconds}
    roster = replace(roster, least_budgets=least_budgets)
    return replace(roster, allocation="auction", reserve=_ARC_RESERVE) if name == "arc" else roster


def _read_roster(path: Path, nesting: int, changes: Changes, plugins: Plugins) -> Roster:
    tables, folder = read_toml(path), path.absolute().parent
    if tables.keys() & {"mind", "like"}:
        tables = {"agent": [{"name": path.stem, "upbringing": path.name}]}
    return _checked_roster(_Source(path.name, folder, tables), nesting, changes, plugins)


def _saved_roster(path: Path, nesting: int, changes: Changes, plugins: Plugins) -> Roster:
    saved = read_society(path)
    tables = saved.roster | {"agent": [to_plain(member.agent) for member in saved.members]}
    raised = {member.agent.name: member.upbringing or {} for member in saved.members}
    with inside(MANIFEST):
        source = _Source(path.resolve().name, saved.home, tables, raised)
        return replace(_checked_roster(source, nesting, changes, plugins), library=saved.library)


def _checked_roster(source: _Source, nesting: int, changes: Changes, plugins: Plugins) -> Roster:
    content = checked(source.tables, _RosterFile)
    if not 1 <= len(content.agent) <= DEFAULT_MAX_SEATS:
        raise InputError(f"a roster has from 1 to {DEFAULT_MAX_SEATS} [[agent]] tables")
    with using(plugins := with_files(plugins, content.plugins, source.folder)):
        return _roster_of(content, source, nesting, changes, plugins)


def _roster_of(content: _RosterFile, source: _Source, nesting: int, changes: Changes, plugins: Plugins) -> Roster:
    folder, nested = source.folder, list[Plugin]()
    names, agents, upbringings, shares, copies = (
        [],
        list[AgentSpec](),
        dict[str, Upbringing](),
        dict[str, int](),
        {},
    )
    for number, written in enumerate(content.agent, 1):
        with inside(f"agent {number}"):
            table = _changed(checked(written, _AgentTable), written, changes)
            agents += (own := table.agents())
            own[-1].check(folder)
            own_names = tuple(agent.name for agent in own)
            names.append(table.name)
            if table.count:
                copies[table.name] = own_names
                names += own_names
            if table.upbringing_name:
                upbringings |= dict.fromkeys(own_names, source.upbringing_of(table))
            if table.society:
                if nesting == MAX_NESTING:
                    raise InputError(f"societies nest at most {MAX_NESTING} deep, and none may hold itself")
                inner = load_roster(table.society, folder, nesting + 1, plugins=plugins)
                shares |= dict.fromkeys(own_names, inner.at(0).total_share)
                nested += inner.all_plugins
    for name, count in repeats(names):
        raise InputError(f"{count} agents are named {name}")
    if len(agents) > DEFAULT_MAX_SEATS:
        raise InputError(f"a roster has at most {DEFAULT_MAX_SEATS} agents, not {len(agents)}")
    roster = Roster(source.name, tuple(agents), upbringings, folder, content.window, shares, copies=copies)
    for name in changes.keys() - roster.groups.keys():
        raise InputError(f"no agent {brief(name)} to change; there are {', '.join(roster.groups)}")
    roster = replace(roster, allocation=content.allocation, reserve=content.reserve)
    return replace(roster, plugins=plugins, nested_plugins=distinct(nested))


def _changed(table: _AgentTable, written: dict[str, Any], changes: Changes) -> _AgentTable:
    own = changes.get(table.name, {})
    return checked({**written, **own, "args": {**table.args, **own.get("args", {})}}, _AgentTable)
