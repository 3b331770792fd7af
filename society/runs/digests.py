"""Hashes of what a run is made from, by which a resumption, a sweep or a protocol knows it for the same."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import to_builtins

from agents.minds.skills.library import Library
from agents.offers.network_file import SHIPPED_NETWORKS
from agents.spec import AgentSpec
from agents.upbringing import with_paths
from dsl.task import TaskSet
from protocols.codec import to_json
from society.runs.plan import Plan
from society.runs.roster import Roster, load_roster

_LATER_KEYS = ("society", "payout", "args", "mind", "strategy", "offers", "balance", "reputation", "choices")


def plan_digest(plan: Plan) -> str:
    """Of a run's tasks, agents, rules and blindness, and of the weights files that its agents name."""
    named = (getattr(upbringing, "weights", "") for upbringing in plan.roster.upbringings.values())
    weights = (Path(path).read_bytes() for path in named if Path(path).is_file())
    return digest(
        [
            bytes([plan.settings.blind]),
            *task_bytes(plan.tasks),
            *roster_bytes(plan.roster),
            *weights,
            *plan.rules.hashed_parts(),
        ]
    )


def digest(parts: Iterable[bytes]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(len(part).to_bytes(8) + part)
    return whole.hexdigest()


def task_bytes(tasks: TaskSet) -> Iterator[bytes]:
    for task in tasks.tasks:
        for grids in (task.puzzle.inputs, task.puzzle.outputs, task.answers):
            yield json.dumps([task.id, *(None if grid is None else grid.tolist() for grid in grids)]).encode()


def roster_bytes(roster: Roster, library: Library | None = None) -> Iterator[bytes]:
    # Weights and a curriculum's files have hashes of their own, and where they lie is no part of the experiment.
    settings = {
        name: with_paths(each.plain(), lambda _: "") | {"weights": ""} for name, each in roster.upbringings.items()
    }
    specs = [
        {key: value for key, value in to_builtins(agent).items() if _counts(key, value)} for agent in roster.agents
    ]
    yield to_json((specs, settings, roster.window)).encode()
    if roster.allocation == "auction":
        yield to_json((roster.allocation, roster.reserve_bps)).encode()
        if any(agent.upbringing and not agent.offers for agent in roster.agents):
            yield SHIPPED_NETWORKS.read_bytes()
    yield from (data for agent in roster.agents for data in _own_files(agent, roster.folder))
    for agent in roster.agents:
        if agent.society:
            yield from roster_bytes(load_roster(agent.society, roster.folder, plugins=roster.plugins))
    yield from (plugin.sha256.encode() for plugin in roster.plugins)
    if library := library or roster.library:
        yield library.as_bytes()


def _counts(key: str, value: object) -> bool:
    """Later keys count only where they are given, so that protocols frozen without them keep their hashes."""
    return key not in _LATER_KEYS or bool(value) or type(value) is int


def _own_files(agent: AgentSpec, folder: Path) -> Iterator[bytes]:
    """An outside solver's file, or those that its command names, or a mind's offer networks.

    `own_files` follows what they import.
    """
    names = [agent.submission, agent.solver and agent.solver_parts[0], *(agent.command if agent.exec else ())]
    names.append(agent.offers)
    for name in filter(None, names):
        with suppress(OSError):
            if (folder / name).is_file():
                yield (folder / name).read_bytes()
