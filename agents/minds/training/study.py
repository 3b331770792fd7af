"""Searching each task of `dev-study` in the hand-set order, and keeping a record of all that was found."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from agents.learning.workers import workers
from agents.minds.search.evidence import Evidence
from agents.minds.search.findings import Findings, ViewResult
from agents.packing import packed_grid
from agents.solver import ShowProgress
from dsl.grid import Grid, fingerprint, same
from dsl.language.evaluation import Meter
from dsl.language.expression import Expression
from dsl.task import Puzzle, Task
from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.grids import PackedGrid
from protocols.storage import write_atomically
from protocols.values import Record

# The mind's `search_alone`, in its hand-set order.
SearchAlone = Callable[[Puzzle, Meter], Findings]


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


class EvidenceRecord(Record, frozen=True):
    """One program's evidence for a test input. Programs that agree have the same number for their `grid`."""

    features: tuple[float, ...]
    grid: int
    is_right: bool
    work: float


class StudyRecord(Record, frozen=True):
    searched: tuple[ViewRecord, ...]
    lots: tuple[tuple[EvidenceRecord, ...], ...]


def study(
    search: SearchAlone, tasks: Sequence[Task], work: int, folder: Path, jobs: int, show_progress: ShowProgress
) -> list[StudyRecord]:
    """Records that are already in the folder are not made again."""
    records = {task.id: _stored(folder, task) for task in tasks}
    missing = [task for task in tasks if not records[task.id]]
    with workers(partial(_study_task, search, work), jobs) as study_tasks:
        made = study_tasks(missing)
        for done, (task, each) in enumerate(zip(missing, made, strict=True), len(tasks) - len(missing) + 1):
            records[task.id] = each
            write_atomically(folder / task.id, to_msgpack(each))
            show_progress("studying", done, len(tasks))
    return [each for each in records.values() if each]


def _stored(folder: Path, task: Task) -> StudyRecord | None:
    with suppress(OSError, MalformedError):
        return from_msgpack((folder / task.id).read_bytes(), StudyRecord)
    return None


def _study_task(search: SearchAlone, work: int, task: Task) -> StudyRecord:
    findings = search(task.puzzle, Meter(work))
    lots = list(zip(findings.gathered, task.answers, strict=True))
    right = set.intersection(
        *(
            {each.finding.program for each in gathered if same(answer, each.grid) and not each.wrong_cells}
            for gathered, answer in lots
        )
    )
    results: dict[int, ViewResult] = {}
    for each in findings.results:
        results.setdefault(id(each.view), ViewResult(each.view, [])).findings.extend(each.findings)
    return StudyRecord(
        tuple(_searched(each, right) for each in results.values()), tuple(_evidence_records(*lot) for lot in lots)
    )


def _searched(searched: ViewResult, right: set[Expression]) -> ViewRecord:
    view = searched.view
    found = (
        ProgramRecord(repr(finding.program), finding.cost, view.report(finding).program in right)
        for finding in dict.fromkeys(searched.findings)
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
