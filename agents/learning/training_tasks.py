"""The tasks that a curriculum's `tasks` stands for.

Each task of a source gives one puzzle. A bare list of pairs gives one for each of its pairs, in which that pair
is the test and a few others are the demonstrations. The tasks and lists take turns until there are enough.
"""

import hashlib
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from pathlib import Path

from dsl.grid import fingerprint
from dsl.inputs import InputError
from dsl.named_sets import NAMED_SETS, NOT_TO_LEARN, held_out_ids
from dsl.pairs import Pair
from dsl.sources import is_named, load_tasks
from dsl.task import Puzzle, Task
from dsl.task_files import read_tasks_with_pairs

# As most of ARC's tasks have.
_DEMONSTRATIONS = (3, 4)
# With fewer puzzles the user is warned that a network will learn them by heart. It is a guess.
_FEW_PUZZLES = 20
_ARC_ID = re.compile("[0-9a-f]{8}")


@dataclass(frozen=True)
class TrainingTasks:
    """`puzzles` all have their answers. Of the source's `given` tasks, some are left out: `held_out` ones, which
    must not be learned from, `unanswered` ones, which have only one whole pair, and `surplus` ones past the count.

    `rules` has all the pairs of each task or list that the puzzles were drawn from.
    """

    puzzles: tuple[Task, ...]
    given: int
    held_out: int
    unanswered: int
    surplus: int
    reading_notes: tuple[str, ...]
    rules: tuple[Sequence[Pair], ...]

    @property
    def left_out(self) -> int:
        return self.held_out + self.unanswered + self.surplus

    @property
    def notes(self) -> list[str]:
        count = len(self.puzzles)
        notes = [*self.reading_notes, f"Puzzles to learn from: {count:,}. {self.account()}"]
        if count < _FEW_PUZZLES:
            notes.append("So few puzzles are learned by heart, and the mind may do worse on any others")
        return notes

    def account(self) -> str:
        causes = {
            "held out, or not to be learned from": self.held_out,
            "with no test output and only one demonstration": self.unanswered,
            "past study_tasks": self.surplus,
        }
        why = "; ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)
        return f"Tasks left out: {self.left_out:,} of {self.given:,}" + f" ({why})" * bool(why)


def training_tasks(sources: str | Sequence[str], count: int, seed: int) -> TrainingTasks:
    """At most `count` puzzles. A path must be absolute."""
    sources = [sources] if isinstance(sources, str) else sources
    notes, drawn, given, allowed = list[str](), list[Iterator[Task]](), 0, 0
    rules: list[Sequence[Pair]] = []
    for source in sources:
        found, own_notes = _read(source, count, drawing_seed(seed))
        own = [(task, pairs) for task, pairs in found if not task.held_out and task.id not in NOT_TO_LEARN]
        rng = random.Random(seed)
        usable = [(whole, pairs) for task, pairs in own if (whole := _with_answers(task))]
        drawn += [_puzzles(task, pairs, rng) for task, pairs in usable]
        rules += [pairs or pairs_of(task) for task, pairs in usable]
        notes, given, allowed = notes + own_notes, given + len(found), allowed + len(own)
    puzzles = tuple(islice(filter(None, chain.from_iterable(zip_longest(*drawn))), count))
    left_out = given - allowed, allowed - len(drawn), max(0, len(drawn) - count)
    tasks = TrainingTasks(puzzles, given, *left_out, tuple(notes), tuple(rules[:count]))
    if not puzzles:
        raise InputError(f"{', '.join(sources)}: there is nothing to learn from. {tasks.account()}")
    return tasks


def pairs_of(task: Task) -> list[Pair]:
    """Its demonstrations, and its tests that have answers."""
    tests = [(a, b) for a, b in zip(task.puzzle.test_inputs, task.answers, strict=True) if b is not None]
    return [*task.puzzle.demonstrations, *tests]


def content_digest(tasks: Iterable[Task]) -> str:
    """Of the grids alone, so that it is the same under any id and in any folder."""
    digest = hashlib.sha256()
    for task in tasks:
        for grids in (task.puzzle.inputs, task.puzzle.outputs, task.answers):
            digest.update(repr([None if grid is None else fingerprint(grid) for grid in grids]).encode())
    return digest.hexdigest()


def drawing_seed(seed: int) -> int:
    """Far from the seeds that people type, so that a run with the same seed is not scored on its training tasks."""
    return int.from_bytes(hashlib.sha256(f"curriculum {seed}".encode()).digest()[:7])


def _read(source: str, count: int, seed: int) -> tuple[list[tuple[Task, Sequence[Pair]]], list[str]]:
    if is_named(source) or not Path(source).exists():
        return [(task, ()) for task in load_tasks(source, None if source in NAMED_SETS else count, seed).tasks], []
    found, notes = read_tasks_with_pairs(Path(source))
    # A copy of ARC, or a generator's folder of pairs, keeps ARC's ids. Other users need not wait for its data.
    held_out = held_out_ids() if any(_ARC_ID.fullmatch(task.id) for task, _ in found) else ()
    return [(replace(task, held_out=task.id in held_out), pairs) for task, pairs in found], notes


def _with_answers(task: Task) -> Task | None:
    """Without the tests that have no output. If none is left, the last demonstration becomes the test."""
    shown = task.puzzle.demonstrations
    tests = [(a, b) for a, b in zip(task.puzzle.test_inputs, task.answers, strict=True) if b is not None]
    if tests:
        return _task(task.id, shown, tests)
    return _task(task.id, shown[:-1], shown[-1:]) if len(shown) > 1 else None


def _puzzles(task: Task, pairs: Sequence[Pair], rng: random.Random) -> Iterator[Task]:
    # A pair that is listed twice would give its own answer away.
    distinct = list({(fingerprint(a), fingerprint(b)): (a, b) for a, b in pairs}.values())
    if len(distinct) < 2:
        yield task
        return
    rng.shuffle(distinct)
    for place, test in enumerate(distinct):
        others = distinct[:place] + distinct[place + 1 :]
        yield _task(task.id, rng.sample(others, min(len(others), rng.choice(_DEMONSTRATIONS))), [test])


def _task(task_id: str, demonstrations: Sequence[Pair], tests: Sequence[Pair]) -> Task:
    test_inputs, answers = zip(*tests, strict=True)
    return Task(task_id, Puzzle(tuple(demonstrations), test_inputs), answers)
