"""Tasks, and the part of a task that agents may see."""

import hashlib
import json
from dataclasses import dataclass

from dsl.grid import Grid, fingerprint
from dsl.pictures import gallery

# These bound a message's size and a round's work, at the price of refusing a larger task. They are round
# numbers above any in ARC's training sets, and were not measured.
MAX_DEMONSTRATIONS = 32
MAX_TESTS = 16
MAX_ID_CHARS = 200

Answers = tuple[Grid | None, ...]


@dataclass(frozen=True, eq=False)
class Puzzle:
    """What reaches a mind. It has no id and no test output."""

    demonstrations: tuple[tuple[Grid, Grid], ...]
    test_inputs: tuple[Grid, ...]

    @property
    def inputs(self) -> tuple[Grid, ...]:
        """The demonstrations' inputs, then the tests'."""
        return (*(before for before, _ in self.demonstrations), *self.test_inputs)

    @property
    def outputs(self) -> tuple[Grid, ...]:
        return tuple(after for _, after in self.demonstrations)


@dataclass(frozen=True, eq=False)
class Task:
    """`answers` has an entry for each test input. A held-out task is only ever reported in totals.

    A generated task has a `family`, and the `program` that made it.
    """

    id: str
    puzzle: Puzzle
    answers: Answers
    held_out: bool = False
    family: str = ""
    program: str = ""

    def __repr__(self) -> str:
        """A notebook stores this beside the picture, so it holds no grid."""
        return "Task(held out)" if self.held_out else f"Task({self.id!r})"

    def _repr_html_(self) -> str:
        if self.held_out:
            return gallery("A held-out task: load it with unseal=True to see it", ())
        tests = zip(self.puzzle.test_inputs, self.answers, strict=True)
        rows = [
            [(f"{noun} {number}", before.tolist()), *([] if after is None else [("output", after.tolist())])]
            for noun, pairs in (("demonstration", self.puzzle.demonstrations), ("test", tests))
            for number, (before, after) in enumerate(pairs, 1)
        ]
        return gallery(f"Task {self.id}", rows)


@dataclass(frozen=True)
class TaskSet:
    """Tasks in the order in which they are run.

    `notes` tells the user of each choice that loading made, such as a solutions file that it used.
    `warnings` says what it left out. `data_version` says which release of a named set they are from.
    """

    name: str
    tasks: tuple[Task, ...]
    notes: tuple[str, ...] = ()
    data_version: str = ""
    warnings: tuple[str, ...] = ()

    def puzzles_sha256(self) -> str:
        """Of the ids and puzzles in order. It is public from a run's start, so it covers no test output."""
        digest = hashlib.sha256()
        for task in self.tasks:
            puzzle = task.puzzle
            digest.update(json.dumps([task.id, len(puzzle.demonstrations), len(puzzle.test_inputs)]).encode())
            digest.update(b"".join(map(fingerprint, (*puzzle.inputs, *puzzle.outputs))))
        return digest.hexdigest()
