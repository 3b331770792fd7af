"""Searching each of a curriculum's tasks, and keeping a record of all that was found.

The mind searches with the weights that it starts from, or else in its hand-set order. It can learn only from what
it finds, and on some tasks the hand-set order finds far less.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from agents.learning.mlp import Matrix
from agents.learning.training_tasks import content_digest
from agents.learning.workers import workers
from agents.minds.guidance.sketch import sketch
from agents.minds.search.evidence import Evidence
from agents.minds.search.findings import Findings, StepResult
from agents.minds.search.problem import Finding
from agents.minds.search.views import View
from agents.packing import packed_grid, unpacked_grid
from agents.solver import ShowProgress
from dsl.grid import Grid, fingerprint, same
from dsl.language.evaluation import Meter
from dsl.language.expression import Expression
from dsl.task import Puzzle, Task
from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.grids import PackedGrid
from protocols.storage import write_atomically
from protocols.values import Record

# What `Mind.study` does with a puzzle.
Study = Callable[[Puzzle, Meter], Findings]


class ProgramRecord(Record, frozen=True):
    """A program for the problem in its view. It `is_right` if it gave the answers."""

    program: str
    cost: float
    is_right: bool


class ViewRecord(Record, frozen=True):
    """One view. Its `inputs` are the demonstrations', then the tests'."""

    kind: str
    inputs: tuple[PackedGrid, ...]
    outputs: tuple[PackedGrid, ...]
    found: tuple[ProgramRecord, ...]

    def sketch(self) -> Matrix:
        return sketch(*([*map(unpacked_grid, grids)] for grids in (self.inputs, self.outputs)))


class StepRecord(Record, frozen=True):
    """One search of the view with this number. It had spent `right_at` when it first gave the answers, or 0."""

    search: str
    view: int
    is_basic: bool
    work: float
    right_at: float


class EvidenceRecord(Record, frozen=True):
    """One program's evidence for a test input. Programs that agree have the same number for their `grid`."""

    features: tuple[float, ...]
    grid: int
    is_right: bool
    work: float


class StudyRecord(Record, frozen=True):
    searched: tuple[ViewRecord, ...]
    lots: tuple[tuple[EvidenceRecord, ...], ...]
    steps: tuple[StepRecord, ...] = ()

    @property
    def is_solved(self) -> bool:
        return any(found.is_right for view in self.searched for found in view.found)


def study(
    search: Study, tasks: Sequence[Task], work: int, folder: Path, jobs: int, show_progress: ShowProgress
) -> list[StudyRecord]:
    """Records that are already in the folder are not made again. They are filed by content, never by id."""
    files = [folder / content_digest([task]) for task in tasks]
    records = {file: _stored(file) for file in files}
    missing = {file: task for file, task in zip(files, tasks, strict=True) if not records[file]}
    with workers(partial(_study_task, search, work), jobs) as study_tasks:
        made = study_tasks(missing.values())
        for done, (file, each) in enumerate(zip(missing, made, strict=True), len(tasks) - len(missing) + 1):
            records[file] = each
            write_atomically(file, to_msgpack(each))
            show_progress("studying", done, len(tasks))
    return [record for file in files if (record := records[file])]


def _stored(file: Path) -> StudyRecord | None:
    with suppress(OSError, MalformedError):
        return from_msgpack(file.read_bytes(), StudyRecord)
    return None


def _study_task(search: Study, work: int, task: Task) -> StudyRecord:
    findings = search(task.puzzle, Meter(work))
    lots = list(zip(findings.gathered, task.answers, strict=True))
    right = set.intersection(
        *(
            {each.finding.program for each in gathered if same(answer, each.grid) and not each.wrong_cells}
            for gathered, answer in lots
        )
    )
    by_view: dict[View, list[Finding]] = {}
    for each in findings.results:
        by_view.setdefault(each.step.view, []).extend(finding for finding, _ in each.findings)
    numbers = {view: number for number, view in enumerate(by_view)}
    return StudyRecord(
        tuple(_searched(view, found, right) for view, found in by_view.items()),
        tuple(_evidence_records(*lot) for lot in lots),
        tuple(_step_record(each, numbers[each.step.view], right) for each in findings.results),
    )


def _step_record(result: StepResult, view: int, right: set[Expression]) -> StepRecord:
    step = result.step
    right_at = next((work for each, work in result.findings if step.view.report(each).program in right), 0)
    return StepRecord(step.name, view, step.is_basic, float(result.work), float(right_at))


def _searched(view: View, findings: list[Finding], right: set[Expression]) -> ViewRecord:
    found = (
        ProgramRecord(repr(finding.program), float(finding.cost), view.report(finding).program in right)
        for finding in dict.fromkeys(findings)
    )
    inputs, outputs = (tuple(map(packed_grid, grids)) for grids in (view.problem.inputs, view.problem.outputs))
    return ViewRecord(view.kind, inputs, outputs, tuple(found))


def _evidence_records(gathered: list[Evidence], answer: Grid | None) -> tuple[EvidenceRecord, ...]:
    grids: dict[bytes, int] = {}
    return tuple(
        EvidenceRecord(
            tuple(map(float, each.features())),
            grids.setdefault(fingerprint(each.grid), len(grids)),
            bool(same(answer, each.grid)),
            float(each.work),
        )
        for each in gathered
    )
