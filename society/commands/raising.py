import os
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agents.learning.mlp import count_parameters
from agents.learning.training_inputs import own_tasks
from agents.learning.weights import weights_file
from agents.registry import load_upbringing, raised_weights
from agents.registry.plugins import choose_plugins, using
from agents.registry.upbringings import with_tasks
from agents.upbringing import Learner, with_seed
from dsl.inputs import InputError
from protocols.storage import write_atomically
from society.commands.options import Jobs, Json, PluginFiles
from society.processes.children import every_core
from society.terminal.steps import Steps
from society.terminal.text import plain, print_json, tell


def check_new_weights(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: it already exists, and weights are never replaced; remove it, or choose --out")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent}: no such folder, or it cannot be written")


def raise_mind(
    name: Annotated[str, Argument(metavar="NAME|FILE.toml", help="An upbringing with a curriculum.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="By default the upbringing's weights, or else NAME.safetensors.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", min=0, max=2**63 - 1, help="Instead of the curriculum's own.")
    ] = None,
    sources: Annotated[
        list[str] | None,
        Option("--tasks", metavar="TASKS", help="Instead of the curriculum's own. Give it once for each source."),
    ] = None,
    plugins: PluginFiles = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Train a built-in agent's networks. If it is interrupted, the same command goes on."""
    with using(chosen := choose_plugins(plugins or ())):
        started, upbringing = time.monotonic(), load_upbringing(name)
    upbringing = upbringing if seed is None else with_seed(upbringing, seed)
    if not isinstance(upbringing, Learner) or not upbringing.curriculum:
        raise InputError(f"{name}: it has no [curriculum], so there is nothing to raise")
    if sources:
        upbringing = with_tasks(upbringing, sources, Path.cwd())
    path = out or Path(upbringing.weights or f"{Path(name).stem}.safetensors")
    check_new_weights(path)
    tasks = own_tasks(upbringing)
    for note in tasks.notes if tasks else ():
        tell(note)
    with using(chosen), closing(Steps()) as steps:
        weights = raised_weights(upbringing, steps.show, jobs or every_core())
    write_atomically(path, weights_file(weights, upbringing))
    parameters, seconds = count_parameters(weights), round(time.monotonic() - started, 1)
    if json:
        raised = {"file": str(path), "mind": upbringing.mind, "parameters": parameters, "seconds": seconds}
        print_json(raised | ({"puzzles": len(tasks.puzzles), "left_out": tasks.left_out} if tasks else {}))
    else:
        print(plain(f"Raised {parameters:,} parameters in {seconds:g} s: {path}"))
