"""A mind that goes on training its offer network on the rounds that it sees settled.

While it searches, it notes its features and its best grids each time that its work has doubled. That trace comes
back with the round's answers, and gives one step of gradient descent. The notes are at fixed amounts of work, so a
process that starts again and catches up in one slice makes the same ones.

It sees only the slices that it bought. Where it did not buy a second, the network's own estimate stands in for it.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from agents.learning.mlp import gradients
from agents.offers.network import OfferNetwork, inputs
from agents.offers.network_file import networks_file
from agents.solver import Lesson, Solution
from dsl.grid import Grid, fingerprint
from protocols.codec import from_msgpack, to_msgpack
from protocols.storage import make_folder, write_atomically
from protocols.values import Record

# Faster follows a change in the tasks sooner, and more noisily. Guessed.
_RATE = 0.05
# More than the widest window, since a child asks for a round that its parent has since gone past.
_SNAPSHOTS_KEPT = 40


class Note(Record, frozen=True, array_like=True):
    """A search at one moment. `held` has a hash of each grid that it would bid, by test input."""

    features: dict[str, float]
    held: tuple[tuple[bytes, ...], ...]
    is_finished: bool

    @classmethod
    def of(cls, features: dict[str, float], solution: Solution, is_finished: bool) -> "Note":
        held = tuple(tuple(_hash(each.grid) for each in lot[:2]) for lot in solution.candidates)
        return cls({name: float(value) for name, value in features.items()}, held, is_finished)


def packed_trace(notes: Sequence[Note]) -> bytes:
    """Empty unless there is a slice to learn from."""
    return to_msgpack(notes) if len(notes) > 1 else b""


def trained(network: OfferNetwork, lessons: Iterable[Lesson]) -> OfferNetwork:
    """The same object if they teach nothing. Searches that are open keep the network that they began with."""
    for lesson in lessons:
        answers = [_hash(answer) for answer in lesson.answers if answer is not None]
        if lesson.solution.trace and len(answers) == len(lesson.answers):
            network = _step(network, from_msgpack(lesson.solution.trace, list[Note]), answers)
    return network


def _step(network: OfferNetwork, notes: list[Note], answers: list[bytes]) -> OfferNetwork:
    right = [np.mean([answer in held for answer, held in zip(answers, note.held, strict=True)]) for note in notes]
    features = [[note.features[name] for name in network.features] for note in notes]
    rows = network.scaled(inputs(features, np.zeros(len(notes), np.float32)))
    right.append(right[-1] + (1 - right[-1]) * (0 if notes[-1].is_finished else network.found(rows[-1:])[0, 0]))
    now, after_one, after_two = (np.array(right[ahead:][: len(notes) - 1], np.float32) for ahead in range(3))
    steps = gradients(network.layers, rows[:-1], np.maximum(0, np.column_stack([after_one - now, after_two - now])))
    return replace(network, layers={name: matrix - _RATE * steps[name] for name, matrix in network.layers.items()})


def _hash(grid: Grid) -> bytes:
    return hashlib.sha256(fingerprint(grid)).digest()[:8]


class Snapshots:
    """An agent's network as it was when it began each of its last rounds. A child starts from one of these."""

    def __init__(self, state_dir: Path) -> None:
        self._folder = state_dir / "offers"

    def add(self, round_number: int, mind: str, network: OfferNetwork) -> None:
        make_folder(self._folder)
        write_atomically(self._folder / f"{round_number}.safetensors", networks_file({mind: network}, {}))
        for number in self._rounds()[:-_SNAPSHOTS_KEPT]:
            (self._folder / f"{number}.safetensors").unlink()

    def as_of(self, round_number: int) -> bytes:
        """The file's content. It is empty if the agent had learned nothing by then."""
        earlier = [number for number in self._rounds() if number <= round_number]
        return (self._folder / f"{earlier[-1]}.safetensors").read_bytes() if earlier else b""

    def _rounds(self) -> list[int]:
        return sorted(int(file.stem) for file in self._folder.glob("*.safetensors"))
