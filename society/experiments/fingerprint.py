"""Hashes of everything that a protocol's result depends on."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs, to_builtins

import agents
from agents.learning.mlp import Weights
from agents.minds.skills.library import Library
from agents.raising import weights_of
from agents.solver import ShowProgress
from agents.spec import AgentSpec
from dsl.task import TaskSet
from protocols.codec import to_json
from protocols.version import PACKAGES
from society.experiments.protocol import Protocol
from society.processes.children import every_core
from society.runs.plan import Plan
from society.runs.roster import Roster, load_roster

_ROOT = Path(agents.__file__).parents[1]


class Fingerprint(Struct, frozen=True):
    """`rosters` covers the agents' settings, skills and own files. `code` is by folder."""

    protocol: str
    tasks: dict[str, str]
    rosters: dict[str, str]
    weights: dict[str, str]
    code: dict[str, str]
    version: Literal[1] = 1

    def differences(self, other: "Fingerprint") -> list[str]:
        found = ["the protocol"] * (self.protocol != other.protocol)
        for what, ours, theirs in (
            ("the tasks of", self.tasks, other.tasks),
            ("the agents of", self.rosters, other.rosters),
            ("the weights of", self.weights, other.weights),
            ("the code in", self.code, other.code),
        ):
            if names := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
                found.append(f"{what} {', '.join(names)}")
        return found

    def refreshed(self, protocol: Protocol) -> "Fingerprint":
        """With what each run reads from the disk anew."""
        return structs.replace(self, rosters=_rosters(protocol), code=_code())


def fingerprint(protocol: Protocol, show_progress: ShowProgress) -> Fingerprint:
    """Raises any weights that are not yet there."""
    agents_by_place = {
        "/".join([trial.arm, agent, *map(str, {trial.seed} - {None})]): upbringing
        for trial in protocol.trials
        for agent, upbringing in trial.roster.upbringings.items()
    }
    jobs = every_core()
    raised = {
        each: _weights_digest(weights_of(each, show_progress, jobs)) for each in set(agents_by_place.values())
    }
    weights = {place: raised[upbringing] for place, upbringing in agents_by_place.items() if raised[upbringing]}
    text = json.dumps(protocol.content, sort_keys=True, default=str).encode()
    tasks = {name: _digest(_task_bytes(drawn)) for name, drawn in protocol.draws.items()}
    return Fingerprint(_digest([text]), tasks, _rosters(protocol), weights, _code())


def plan_digest(plan: Plan) -> str:
    """Of a run's tasks, agents and blindness, and of the weights files that its agents name."""
    named = (getattr(upbringing, "weights", "") for upbringing in plan.roster.upbringings.values())
    weights = (Path(path).read_bytes() for path in named if Path(path).is_file())
    return _digest([bytes([plan.settings.blind]), *_task_bytes(plan.tasks), *_roster_bytes(plan.roster), *weights])


def _digest(parts: Iterable[bytes]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        whole.update(len(part).to_bytes(8) + part)
    return whole.hexdigest()


def _weights_digest(weights: Weights) -> str:
    matrices = (f"{name}{weights[name].shape}".encode() + weights[name].tobytes() for name in sorted(weights))
    return _digest(matrices) if weights else ""


def _task_bytes(tasks: TaskSet) -> Iterator[bytes]:
    for task in tasks.tasks:
        for grids in (task.puzzle.inputs, task.puzzle.outputs, task.answers):
            yield json.dumps([task.id, *(None if grid is None else grid.tolist() for grid in grids)]).encode()


def _rosters(protocol: Protocol) -> dict[str, str]:
    return {
        arm: _digest(_roster_bytes(trial.roster, trial.library))
        for arm, trial in {each.arm: each for each in protocol.trials}.items()
    }


def _roster_bytes(roster: Roster, library: Library | None = None) -> Iterator[bytes]:
    # Weights have a hash of their own, and where they lie is no part of the experiment.
    settings = {name: {**to_builtins(each), "weights": ""} for name, each in roster.upbringings.items()}
    # These count only where they are given, so that protocols which were frozen without them keep their hashes.
    specs = [
        {key: value for key, value in to_builtins(agent).items() if value or key not in ("society", "payout")}
        for agent in roster.agents
    ]
    yield to_json((specs, settings, roster.window)).encode()
    yield from (data for agent in roster.agents for data in _own_files(agent, roster.folder))
    for agent in roster.agents:
        if agent.society:
            yield from _roster_bytes(load_roster(agent.society, roster.folder))
    if library:
        yield library.as_bytes()


def _own_files(agent: AgentSpec, folder: Path) -> Iterator[bytes]:
    """An outside solver's file, or those that its command names. What they import or read is out of sight."""
    names = [agent.submission, agent.solver and agent.solver_parts[0], *(agent.command if agent.exec else ())]
    for name in filter(None, names):
        with suppress(OSError):
            if (folder / name).is_file():
                yield (folder / name).read_bytes()


def _code() -> dict[str, str]:
    folders: defaultdict[str, list[bytes]] = defaultdict(list)
    for package in PACKAGES:
        for path in sorted((_ROOT / package).rglob("*.py")):
            folders[path.parent.relative_to(_ROOT).as_posix()] += [
                path.name.encode(),
                path.read_text("utf-8").encode(),
            ]
    return {folder: _digest(parts) for folder, parts in folders.items()}
