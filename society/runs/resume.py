"""`--resume`: the run that a folder holds, and whether it is the one that a command asks for.

Nothing is checkpointed. The stored plan gives the tasks and the roster, the keys are kept, and the broker's state
machine is fed the journal's events again, which leaves it exactly where it stopped. Nothing was sent before it was
in the journal, so agents know of nothing that the broker has forgotten. They find their own sealed bids on disk.
"""

from dataclasses import replace
from pathlib import Path

from broker.events import RunStarted
from broker.journal.replay import Replay
from dsl.inputs import InputError
from protocols.run_folder import RunFolder
from society.runs.digests import plan_digest
from society.runs.launcher import Run
from society.runs.options import RunOptions
from society.runs.own_files import changed_files, file_hashes, named_files
from society.runs.plan import Plan
from society.runs.stored_plan import stored_file_hashes, stored_plan


def run_that_is_over(run_dir: Path) -> Run | None:
    return Run(run_dir, Replay.of(run_dir).summary()) if RunFolder(run_dir).is_over else None


def resumed_plan(run_dir: Path) -> Plan:
    plan = stored_plan(run_dir)
    if plan.near:
        # py-near is slow to import.
        from society.runs.on_near import check_same_chain

        check_same_chain(plan)
    return plan


def check_same_plan(kept: Plan, chosen: Plan) -> None:
    """So that the first command, with `--resume` added, also serves, and no other does."""
    assert kept.out
    _check_start(kept.out, kept.first_event(b"", {agent.name: b"" for agent in kept.roster.agents}), chosen)
    if plan_digest(kept) != plan_digest(replace(chosen, roster=replace(chosen.roster, window=kept.roster.window))):
        raise _another_run(kept.out, ["tasks or agents"])
    if edited := changed_files(stored_file_hashes(kept.out), file_hashes(chosen.roster, chosen.rules)):
        advice = "undo that, or give --resume with only --out to go on with the change"
        raise InputError(f"{kept.out}: {named_files(edited)} changed since its run last started; {advice}")


def check_same_run(run_dir: Path, chosen: Plan) -> None:
    """Of a run that is over, only its journal is left to tell what was chosen."""
    _check_start(run_dir, Replay.of(run_dir).started(), chosen)


def _check_start(run_dir: Path, started: RunStarted, chosen: Plan) -> None:
    had, wanted = started.settings, chosen.settings
    differs = {name: getattr(had, name) != getattr(wanted, name) for name in RunOptions().settings} | {
        "tasks": started.tasks != chosen.listings or had.puzzles_sha256 not in ("", wanted.puzzles_sha256),
        "society": (had.society, *started.members)
        != (wanted.society, *(each.name for each in chosen.roster.agents)),
        "chain": had.market != (chosen.near.market if chosen.near else wanted.market),
        "allocation": had.allocation != wanted.allocation,
        "reserve": bool(had.auction and wanted.auction and had.auction.reserve_bps != wanted.auction.reserve_bps),
        "economy": had.economy != wanted.economy,
        "reputations": had.reputations != wanted.reputations,
        "plugins": had.plugins != wanted.plugins,
        # A run that learns has grown its library since.
        "skills": had.skills_sha256 != wanted.skills_sha256 and not had.learn,
    }
    # A number or a file that differs is part of the rules, like their version.
    differs["rules"] |= differs.pop("variant") | differs.pop("rules_version")
    if names := [name.removesuffix("_seconds").replace("_", "-") for name in differs if differs[name]]:
        raise _another_run(run_dir, names)


def _another_run(run_dir: Path, names: list[str]) -> InputError:
    advice = "--resume alone takes every other choice from there"
    return InputError(f"{run_dir}: its run differs in {', '.join(names)}; {advice}")
