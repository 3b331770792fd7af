"""Tasks, and the part of a task that agents may see."""

from dataclasses import dataclass

from dsl.grid import Grid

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


@dataclass(frozen=True)
class TaskSet:
    """`notes` tells the user of each choice that loading made, such as a solutions file that it used."""

    name: str
    tasks: tuple[Task, ...]
    notes: tuple[str, ...] = ()
