import hashlib
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

from safetensors.numpy import save
from typer import Argument, Option

from agents.learning.training_tasks import training_tasks
from agents.offers.fitting import fit
from agents.offers.network_file import networks_file
from agents.offers.recording import record, slice_totals
from agents.registry import solver_for, weights_of
from agents.registry.plugins import using
from agents.solver import ShowProgress, Solver
from agents.upbringing import without_folders
from dsl.inputs import InputError
from dsl.sources import is_named
from dsl.task import Task
from protocols.storage import write_atomically
from society.commands.options import Jobs, Json
from society.commands.raising import check_new_weights
from society.processes.children import every_core
from society.runs.budgets import WORK_PER_SECOND, budget_seconds
from society.runs.roster import Roster, load_roster
from society.terminal.steps import Steps
from society.terminal.text import counted, plain, print_json


def raise_offers(
    sources: Annotated[list[str], Argument(metavar="TASKS", help="Tasks with answers, or folders of pairs.")],
    out: Annotated[Path, Option(metavar="FILE", help="A new file, for run --offers.")] = Path("offers.safetensors"),
    society: Annotated[str, Option(metavar="NAME|FILE.toml", help="Whose minds are recorded.")] = "arc",
    puzzles: Annotated[int, Option(metavar="N", min=1, max=100_000, help="The most to record.")] = 3000,
    budget: Annotated[str, Option(metavar="NAME|SECONDS", help="How far each mind searches each puzzle.")] = "fast",
    seed: Annotated[int, Option(metavar="N", min=0, max=2**63 - 1, help="Draws the puzzles and the weights.")] = 0,
    shuffled: Annotated[bool, Option("--shuffled", help="Shuffle the labels, to make a control.")] = False,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Train the minds' offers for the auction. If it is interrupted, the same command goes on."""
    started, work = time.monotonic(), round(budget_seconds(budget) * WORK_PER_SECOND)
    if len(slice_totals(work)) < 2:
        raise InputError(f"a budget of {budget} is spent in the opening slice, so there is no offer to learn")
    check_new_weights(out)
    roster, tasks = load_roster(society), _puzzles(sources, puzzles, seed)
    with using(roster.plugins), closing(Steps()) as steps:
        minds, identity = _minds(roster, steps.show)
        records = record(minds, identity, tasks, work, jobs or every_core(), steps.show)
    fits = {mind: fit(records, mind, [task.id for task in tasks], seed, shuffled) for mind in minds}
    training = {"tasks": [Path(each).name for each in sources], "puzzles": len(tasks), "work": work, "seed": seed}
    training["shuffled"] = shuffled
    write_atomically(out, networks_file({mind: each.network for mind, each in fits.items()}, training))
    seconds = round(time.monotonic() - started, 1)
    if json:
        losses = {
            mind: {"examples": each.examples, "loss": each.loss, "baseline_loss": each.baseline_loss}
            for mind, each in fits.items()
        }
        print_json({"file": str(out), "puzzles": len(tasks), "seconds": seconds, "minds": losses})
        return
    for mind, each in fits.items():
        print(plain(f"{mind}: loss {each.loss:.3f} on the tasks kept back; baseline {each.baseline_loss:.3f}"))
    print(
        plain(f"Raised {counted(len(fits), 'network')} on {counted(len(tasks), 'puzzle')} in {seconds:g} s: {out}")
    )


def _puzzles(sources: list[str], count: int, seed: int) -> Sequence[Task]:
    """Not the draws that a mind with the same seed was raised on."""
    located = [each if is_named(each) else str(Path(each).absolute()) for each in sources]
    return training_tasks(located, count, seed + 1).puzzles


def _minds(roster: Roster, show_progress: ShowProgress) -> tuple[dict[str, Solver], list[object]]:
    """The roster's first of each mind that makes offers, and what tells them from any others."""
    minds, identity = dict[str, Solver](), list[object]()
    for upbringing in roster.upbringings.values():
        if upbringing.mind in minds:
            continue
        solver = solver_for(upbringing, show_progress)
        if solver.works_in_slices or solver.buys_whole_share:
            minds[upbringing.mind] = solver
            identity += (
                without_folders(upbringing.plain()),
                hashlib.sha256(save(weights_of(upbringing))).hexdigest(),
            )
    if not minds:
        raise InputError(f"{roster.name}: none of its minds makes offers")
    return minds, identity
