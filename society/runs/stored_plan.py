"""`state/plan.json`: what is stored in a run's folder so that the run can go on after any stop."""

from pathlib import Path
from typing import Literal

from msgspec import field, structs

from agents.packing import packed_grid, packed_puzzle, unpacked_grid, unpacked_puzzle
from agents.registry import parse_upbringing
from agents.registry.plugins import Plugins, check_unchanged, using
from agents.spec import AgentSpec
from agents.upbringing import PlainUpbringing, with_paths
from broker.events import Settings
from broker.rule_choice import recorded_rules
from dsl.inputs import InputError, inside
from dsl.task import Task, TaskSet
from protocols.codec import MalformedError, from_json, to_json
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.run_folder import RunFolder
from protocols.storage import write_atomically
from protocols.values import Record
from society.near.settings import Near
from society.processes.hosting import Listener
from society.runs.allocation import check_offers, under_terms
from society.runs.own_files import FileHashes, file_hashes
from society.runs.plan import Plan
from society.runs.roster import Roster


class _Task(Record, frozen=True, array_like=True):
    id: str
    puzzle: PackedPuzzle
    answers: tuple[PackedGrid | None, ...]
    held_out: bool


class _Near(Record, frozen=True, array_like=True):
    network: str
    account: str
    credentials: str
    contract: str
    allow_mainnet: bool


class _StoredPlan(Record, frozen=True):
    """`run_dir` is where the run was when this was written."""

    version: Literal[1]
    settings: Settings
    tasks: tuple[_Task, ...]
    agents: tuple[AgentSpec, ...]
    upbringings: dict[str, PlainUpbringing]
    shares: dict[str, int]
    folder: str
    library_file: str
    near: _Near | None
    listener: Listener | None = field(name="door")
    cluster: str
    run_dir: str = ""
    rules_file: str = ""
    files: FileHashes | None = None
    plugins: Plugins = ()
    nested_plugins: Plugins = ()
    saves_as: str = ""


def store_plan(plan: Plan, folder: RunFolder) -> None:
    """From here on the run can resume."""
    if not plan.resumes:
        folder.first_skills.unlink(missing_ok=True)
        if plan.library:
            write_atomically(folder.first_skills, plan.library.as_bytes())
    roster, near = plan.roster, plan.near
    stored = _StoredPlan(
        1,
        plan.settings,
        tuple(map(_packed, plan.tasks.tasks)),
        roster.agents,
        {name: each.plain() for name, each in roster.upbringings.items()},
        roster.society_shares,
        str(roster.folder),
        _absolute(plan.library_file),
        _stored_near(near) if near else None,
        plan.listener,
        plan.cluster,
        str(folder.path.resolve()),
        _absolute(plan.rules.file),
        file_hashes(roster, plan.rules),
        roster.plugins,
        roster.nested_plugins,
        plan.saves_as,
    )
    write_atomically(folder.plan, to_json(stored).encode(), private=True)


def stored_file_hashes(path: Path) -> FileHashes | None:
    """Those of the run's last launch."""
    return from_json(RunFolder(path).plan.read_bytes(), _StoredPlan).files


def stored_plan(path: Path) -> Plan:
    folder = RunFolder(path)
    if not folder.plan.is_file():
        advice = "; if it was killed as it began, give its first command again" * folder.is_free
        raise InputError(f"{path}: no run that can resume is there{advice}")
    try:
        stored = from_json(folder.plan.read_bytes(), _StoredPlan)
    except MalformedError as error:
        raise InputError(f"{folder.plan}: {error}") from None
    if (settings := stored.settings).outer:
        raise InputError(f"{path}: this society was one agent of another run; resume that")
    stored = _followed(stored, path.resolve())
    for plugin in (*stored.plugins, *stored.nested_plugins):
        check_unchanged(plugin)
    with using(stored.plugins), inside(folder.plan):
        upbringings = {name: parse_upbringing(each) for name, each in stored.upbringings.items()}
    check_offers(stored.agents, Path(stored.folder))
    roster = Roster(
        settings.society,
        stored.agents,
        upbringings,
        Path(stored.folder),
        settings.window,
        stored.shares,
        plugins=stored.plugins,
        nested_plugins=stored.nested_plugins,
    )
    return Plan(
        settings,
        TaskSet(settings.source, tuple(map(_unpacked, stored.tasks))),
        under_terms(roster, settings.auction),
        path,
        library_file=Path(stored.library_file) if stored.library_file else None,
        near=Near(**structs.asdict(stored.near)) if stored.near else None,
        resumes=True,
        listener=stored.listener,
        cluster=stored.cluster,
        rules=recorded_rules(settings, stored.rules_file),
        saves_as=stored.saves_as,
    )


def _followed(stored: _StoredPlan, run_dir: Path) -> _StoredPlan:
    """If a folder above the run was moved or renamed, the files that the plan names in it went along."""
    old, new = Path(stored.run_dir or run_dir), run_dir
    while old.name and old.name == new.name and not old.parent.exists():
        old, new = old.parent, new.parent
    if old.exists():
        return stored

    def moved(path: str) -> str:
        return (
            str(new / real.relative_to(old))
            if path and (real := Path(path).resolve()).is_relative_to(old)
            else path
        )

    def followed(plugins: Plugins) -> Plugins:
        return tuple(structs.replace(each, path=moved(each.path)) for each in plugins)

    return structs.replace(
        stored,
        upbringings={name: with_paths(each, moved) for name, each in stored.upbringings.items()},
        folder=moved(stored.folder),
        library_file=moved(stored.library_file),
        rules_file=moved(stored.rules_file),
        plugins=followed(stored.plugins),
        nested_plugins=followed(stored.nested_plugins),
        near=stored.near and structs.replace(stored.near, credentials=moved(stored.near.credentials)),
        listener=stored.listener and structs.replace(stored.listener, guests=moved(stored.listener.guests)),
    )


def _stored_near(near: Near) -> _Near:
    return _Near(near.network, near.account, _absolute(near.credentials), near.market, near.allow_mainnet)


def _absolute(path: str | Path | None) -> str:
    return str(Path(path).absolute()) if path else ""


def _packed(task: Task) -> _Task:
    answers = tuple(None if answer is None else packed_grid(answer) for answer in task.answers)
    return _Task(task.id, packed_puzzle(task.puzzle), answers, task.held_out)


def _unpacked(task: _Task) -> Task:
    answers = tuple(None if answer is None else unpacked_grid(answer) for answer in task.answers)
    return Task(task.id, unpacked_puzzle(task.puzzle), answers, task.held_out)
