"""`state/plan.json`: what is kept in a run's folder so that the run can go on after any stop."""

from pathlib import Path
from typing import Literal

from msgspec import structs

from agents.packing import packed_grid, packed_puzzle, unpacked_grid, unpacked_puzzle
from agents.spec import AgentSpec
from agents.upbringing import Upbringing
from broker.events import Settings
from dsl.inputs import InputError
from dsl.task import Task, TaskSet
from protocols.codec import MalformedError, from_json, to_json
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.run_folder import RunFolder
from protocols.storage import write_atomically
from protocols.values import Record
from society.hosting import Door
from society.network import Near
from society.plan import Plan
from society.roster import Roster


class _Task(Record, frozen=True, array_like=True):
    id: str
    puzzle: PackedPuzzle
    answers: tuple[PackedGrid | None, ...]
    held_out: bool


class _Kept(Record, frozen=True):
    """`near` is its network, account, credentials' path, contract and consent.

    `run_dir` is where the run was when this was written.
    """

    version: Literal[1]
    settings: Settings
    tasks: tuple[_Task, ...]
    agents: tuple[AgentSpec, ...]
    upbringings: dict[str, Upbringing]
    shares: dict[str, int]
    folder: str
    library_file: str
    near: tuple[str, str, str, str, bool] | None
    door: Door | None
    cluster: str
    run_dir: str = ""


def keep_plan(plan: Plan, folder: RunFolder) -> None:
    """From here on the run can resume."""
    if not plan.resumes:
        folder.first_skills.unlink(missing_ok=True)
        if plan.library:
            write_atomically(folder.first_skills, plan.library.as_bytes())
    roster, near = plan.roster, plan.near
    kept = _Kept(
        1,
        plan.settings,
        tuple(map(_packed, plan.tasks.tasks)),
        roster.agents,
        roster.upbringings,
        roster.society_shares,
        str(roster.folder),
        _absolute(plan.library_file),
        _near_parts(near) if near else None,
        plan.door,
        plan.cluster,
        str(folder.path.resolve()),
    )
    write_atomically(folder.plan, to_json(kept).encode(), private=True)


def kept_plan(path: Path) -> Plan:
    folder = RunFolder(path)
    if not folder.plan.is_file():
        advice = "; if it was killed as it began, give its first command again" * folder.is_free
        raise InputError(f"{path}: no run that can resume is there{advice}")
    try:
        kept = from_json(folder.plan.read_bytes(), _Kept)
    except MalformedError as error:
        raise InputError(f"{folder.plan}: {error}") from None
    if (settings := kept.settings).outer:
        raise InputError(f"{path}: this society was one agent of another run; resume that")
    kept = _followed(kept, path.resolve())
    return Plan(
        settings,
        TaskSet(settings.source, tuple(map(_unpacked, kept.tasks))),
        Roster(settings.society, kept.agents, kept.upbringings, Path(kept.folder), settings.window, kept.shares),
        path,
        library_file=Path(kept.library_file) if kept.library_file else None,
        near=Near(*kept.near) if kept.near else None,
        resumes=True,
        door=kept.door,
        cluster=kept.cluster,
    )


def _followed(kept: _Kept, run_dir: Path) -> _Kept:
    """If a folder above the run was moved or renamed, the files that the plan names in it went along."""
    old, new = Path(kept.run_dir or run_dir), run_dir
    while old.name and old.name == new.name and not old.parent.exists():
        old, new = old.parent, new.parent
    if old.exists():
        return kept

    def moved(path: str) -> str:
        return (
            str(new / real.relative_to(old))
            if path and (real := Path(path).resolve()).is_relative_to(old)
            else path
        )

    upbringings = {
        name: structs.replace(each, weights=moved(weights)) if (weights := getattr(each, "weights", "")) else each
        for name, each in kept.upbringings.items()
    }
    return structs.replace(
        kept,
        upbringings=upbringings,
        folder=moved(kept.folder),
        library_file=moved(kept.library_file),
        near=kept.near and (*kept.near[:2], moved(kept.near[2]), *kept.near[3:]),
        door=kept.door and structs.replace(kept.door, guests=moved(kept.door.guests)),
    )


def _near_parts(near: Near) -> tuple[str, str, str, str, bool]:
    return near.network, near.account, _absolute(near.credentials), near.market, near.allow_mainnet


def _absolute(path: str | Path | None) -> str:
    return str(Path(path).absolute()) if path else ""


def _packed(task: Task) -> _Task:
    answers = tuple(None if answer is None else packed_grid(answer) for answer in task.answers)
    return _Task(task.id, packed_puzzle(task.puzzle), answers, task.held_out)


def _unpacked(task: _Task) -> Task:
    answers = tuple(None if answer is None else unpacked_grid(answer) for answer in task.answers)
    return Task(task.id, unpacked_puzzle(task.puzzle), answers, task.held_out)
