"""Searching each task of `dev-study` in the hand-set order, and keeping notes of all that was found."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from agents.learning.workers import workers
from agents.minds.base.mind import hand_set_mind
from agents.minds.search.evidence import Evidence
from agents.minds.search.findings import Pass
from agents.packing import packed_grid
from agents.solver import ShowProgress
from dsl.grid import Grid, fingerprint, same
from dsl.language.evaluation import Meter
from dsl.language.expression import Expression
from dsl.task import Task
from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.grids import PackedGrid
from protocols.storage import write_atomically
from protocols.values import Record


class Found(Record, frozen=True):
    """A program for the problem in its view. It `is_right` if it gave the answers."""

    program: str
    cost: float
    is_right: bool


class Searched(Record, frozen=True):
    """One view. Its `inputs` are the demonstrations', then the tests'."""

    kind: str
    inputs: tuple[PackedGrid, ...]
    outputs: tuple[PackedGrid, ...]
    found: tuple[Found, ...]


class Backing(Record, frozen=True):
    """One program's evidence for a test input. Programs that agree have the same number for their `grid`."""

    features: tuple[float, ...]
    grid: int
    is_right: bool
    work: float


class Notes(Record, frozen=True):
    searched: tuple[Searched, ...]
    lots: tuple[tuple[Backing, ...], ...]


def study(
    mind: str, tasks: Sequence[Task], work: int, folder: Path, jobs: int, show_progress: ShowProgress
) -> list[Notes]:
    """Notes that are already in the folder are not made again."""
    notes = {task.id: _kept(folder, task) for task in tasks}
    missing = [task for task in tasks if not notes[task.id]]
    with workers(partial(_take_notes, mind, work), jobs) as take_notes:
        made = take_notes(missing)
        for done, (task, each) in enumerate(zip(missing, made, strict=True), len(tasks) - len(missing) + 1):
            notes[task.id] = each
            write_atomically(folder / task.id, to_msgpack(each))
            show_progress("studying", done, len(tasks))
    return [each for each in notes.values() if each]


def _kept(folder: Path, task: Task) -> Notes | None:
    with suppress(OSError, MalformedError):
        return from_msgpack((folder / task.id).read_bytes(), Notes)
    return None


def _take_notes(mind: str, work: int, task: Task) -> Notes:
    inquiry = hand_set_mind(mind).inquire(task.puzzle, Meter(work))
    lots = list(zip(inquiry.gathered, task.answers, strict=True))
    right = set.intersection(
        *(
            {each.finding.program for each in gathered if same(answer, each.grid) and not each.wrong_cells}
            for gathered, answer in lots
        )
    )
    passes: dict[int, Pass] = {}
    for each in inquiry.passes:
        passes.setdefault(id(each.view), Pass(each.view, [])).findings.extend(each.findings)
    return Notes(tuple(_searched(each, right) for each in passes.values()), tuple(_backings(*lot) for lot in lots))


def _searched(searched: Pass, right: set[Expression]) -> Searched:
    view = searched.view
    found = (
        Found(repr(finding.program), finding.cost, view.report(finding).program in right)
        for finding in dict.fromkeys(searched.findings)
    )
    inputs, outputs = (tuple(map(packed_grid, grids)) for grids in (view.problem.inputs, view.problem.outputs))
    return Searched(view.kind, inputs, outputs, tuple(found))


def _backings(gathered: list[Evidence], answer: Grid | None) -> tuple[Backing, ...]:
    grids: dict[bytes, int] = {}
    return tuple(
        Backing(
            tuple(map(float, each.features())),
            grids.setdefault(fingerprint(each.grid), len(grids)),
            bool(same(answer, each.grid)),
            float(each.work),
        )
        for each in gathered
    )
