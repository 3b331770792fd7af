"""Hashes of everything that a protocol's result depends on."""

import json
from itertools import chain
from typing import Literal

from msgspec import Struct, structs

from agents.learning.mlp import Weights
from agents.learning.sources import source_digest
from agents.registry import weights_of
from agents.registry.plugins import using
from agents.solver import ShowProgress
from protocols.version import PACKAGES
from society.experiments.protocol import Protocol
from society.processes.children import every_core
from society.runs.digests import digest, roster_bytes, task_bytes
from society.runs.own_files import FileHashes, changed_files, file_hashes, named_files


class Fingerprint(Struct, frozen=True):
    """`rosters` covers the agents' settings, skills and own files, and changed rules. `code` is by top-level
    package.

    A protocol that version 0.1.0 froze has a hash for each folder in a package, and the package is named for those.
    """

    protocol: str
    tasks: dict[str, str]
    rosters: dict[str, str]
    weights: dict[str, str]
    code: dict[str, str]
    version: Literal[1] = 1
    # By arm, the Python files of the user's own. Version 0.1.0 recorded none.
    files: dict[str, FileHashes] = {}

    def differences(self, other: "Fingerprint") -> list[str]:
        found = ["the protocol"] * (self.protocol != other.protocol)
        for what, ours, theirs in (
            ("the tasks of", self.tasks, other.tasks),
            ("the agents or rules of", self.rosters, other.rosters),
            ("the weights of", self.weights, other.weights),
        ):
            if names := _differing(ours, theirs):
                found.append(f"{what} {', '.join(names)}")
        edited = {name for arm in self.files for name in changed_files(self.files[arm], other.files.get(arm))}
        if edited:
            found.append(named_files(edited))
        if packages := {name.partition("/")[0] for name in _differing(self.code, other.code)}:
            found.append(f"the code in {', '.join(sorted(packages))}")
        return found

    def refreshed(self, protocol: Protocol) -> "Fingerprint":
        """With what each run reads from the disk anew."""
        return structs.replace(self, rosters=_rosters(protocol), code=_code(), files=_files(protocol))


def fingerprint(protocol: Protocol, show_progress: ShowProgress) -> Fingerprint:
    """Raises any weights that are not yet there."""
    agents_by_place = {
        "/".join([trial.arm, agent, *map(str, {trial.seed} - {None})]): (upbringing, trial.roster.plugins)
        for trial in protocol.trials
        for agent, upbringing in trial.roster.upbringings.items()
    }
    jobs, raised = every_core(), {}
    for upbringing, plugins in set(agents_by_place.values()):
        with using(plugins):
            raised[upbringing, plugins] = _weights_digest(weights_of(upbringing, show_progress, jobs))
    weights = {place: raised[agent] for place, agent in agents_by_place.items() if raised[agent]}
    text = json.dumps(protocol.content, sort_keys=True, default=str).encode()
    tasks = {name: digest(chain(*map(task_bytes, drawn.values()))) for name, drawn in protocol.draws.items()}
    tasks |= {
        f"the evolution {trial.arm}+{trial.seed}": digest(
            [*task_bytes(trial.evolution.tasks), *trial.evolution.options.chosen_rules.hashed_parts()]
        )
        for trial in protocol.trials
        if trial.evolution
    }
    return Fingerprint(digest([text]), tasks, _rosters(protocol), weights, _code(), files=_files(protocol))


def _differing(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]


def _weights_digest(weights: Weights) -> str:
    matrices = (f"{name}{weights[name].shape}".encode() + weights[name].tobytes() for name in sorted(weights))
    return digest(matrices) if weights else ""


def _rosters(protocol: Protocol) -> dict[str, str]:
    return {
        arm: digest([*roster_bytes(trial.roster, trial.library), *trial.options.chosen_rules.hashed_parts()])
        for arm, trial in {each.arm: each for each in protocol.trials}.items()
    }


def _files(protocol: Protocol) -> dict[str, FileHashes]:
    arms = {each.arm: each for each in protocol.trials}
    return {arm: file_hashes(trial.roster, trial.options.chosen_rules) for arm, trial in arms.items()}


def _code() -> dict[str, str]:
    return {package: source_digest([package]) for package in PACKAGES}
