"""What a run keeps in its private folder, so that it can go on after its broker was killed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from agents.packing import packed_grid, packed_puzzle, unpacked_grid, unpacked_puzzle
from agents.spec import AgentSpec
from agents.upbringing import Upbringing
from broker import events
from broker.chronicle import Chronicle
from broker.journal import chained_rows
from broker.replay import Replay
from broker.requester import local_ledger
from chain.local import LocalLedger
from dsl.inputs import InputError
from dsl.task import Task, TaskSet
from protocols.codec import MalformedError, from_json, to_json
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.run_folder import RunFolder
from protocols.storage import write_atomically
from protocols.values import Record
from society.network import Near
from society.plan import Plan
from society.roster import Roster


class _Task(Record, frozen=True, array_like=True):
    id: str
    puzzle: PackedPuzzle
    answers: tuple[PackedGrid | None, ...]
    held_out: bool


class _Kept(Record, frozen=True):
    """The settings are in the journal. `near` is its network, account, credentials' path, contract and consent."""

    version: Literal[1]
    tasks: tuple[_Task, ...]
    agents: tuple[AgentSpec, ...]
    upbringings: dict[str, Upbringing]
    shares: dict[str, int]
    folder: str
    library_file: str
    near: tuple[str, str, str, str, bool] | None


def keep_plan(plan: Plan, folder: RunFolder) -> None:
    roster, near = plan.roster, plan.near
    kept = _Kept(
        1,
        tuple(map(_packed, plan.tasks.tasks)),
        roster.agents,
        roster.upbringings,
        roster.society_shares,
        str(roster.folder),
        _absolute(plan.library_file),
        (near.network, near.account, _absolute(near.credentials), near.market, near.allow_mainnet)
        if near
        else None,
    )
    write_atomically(folder.plan, to_json(kept).encode(), private=True)


def kept_plan(path: Path) -> Plan:
    folder = RunFolder(path)
    if not folder.plan.is_file():
        raise InputError(f"{path}: no run that can resume is there")
    try:
        kept = from_json(folder.plan.read_bytes(), _Kept)
    except MalformedError as error:
        raise InputError(f"{folder.plan}: {error}") from None
    settings = Replay.of(path).started().settings
    roster = Roster(
        settings.society, kept.agents, kept.upbringings, Path(kept.folder), settings.window, kept.shares
    )
    tasks = TaskSet(settings.source, tuple(map(_unpacked, kept.tasks)))
    library_file = Path(kept.library_file) if kept.library_file else None
    near = Near(*kept.near) if kept.near else None
    return Plan(settings, tasks, roster, path, library_file=library_file, near=near, resumes=True)


def past_events(folder: RunFolder) -> Iterator[events.Event]:
    """All after the run's start."""
    return (row.event() for row in chained_rows(folder.journal) if row.seq > 1)


def recalled_chronicle(folder: RunFolder) -> Chronicle:
    """It also removes the killed broker's address, which would mislead the new agents."""
    folder.connection.unlink(missing_ok=True)
    chronicle = Chronicle(Replay(folder.journal).started())
    for event in past_events(folder):
        if isinstance(event, events.RunClosed):
            raise InputError(f"{folder.path}: its run has ended")
        chronicle.apply(event)
    return chronicle


def recalled_ledger(folder: RunFolder) -> LocalLedger:
    ledger = local_ledger(Replay(folder.journal).started().settings)
    for event in past_events(folder):
        if isinstance(event, events.Transacted):
            ledger.execute(event.transaction)
        elif isinstance(event, events.BlockReached):
            ledger.advance(event.height)
    return ledger


def _absolute(path: str | Path | None) -> str:
    return str(Path(path).absolute()) if path else ""


def _packed(task: Task) -> _Task:
    answers = tuple(None if answer is None else packed_grid(answer) for answer in task.answers)
    return _Task(task.id, packed_puzzle(task.puzzle), answers, task.held_out)


def _unpacked(task: _Task) -> Task:
    answers = tuple(None if answer is None else unpacked_grid(answer) for answer in task.answers)
    return Task(task.id, unpacked_puzzle(task.puzzle), answers, task.held_out)
