from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from rich.text import Text
from typer import Argument, Option

from agents.minds.skills.library import Library
from agents.registry.plugins import Plugins, load_plugins
from broker.journal.replay import Replay
from dsl.inputs import InputError, inside
from dsl.skills.skill import PARAMETERS, Skill
from protocols.grids import PackedGrid
from protocols.run_folder import RunFolder
from society.commands.options import Json, PluginFiles
from society.terminal.grids import pictures
from society.terminal.programs import laid_out
from society.terminal.text import console, counted, plain, print_json, tell

_TASKS_NAMED = 4


def skills(
    file: Annotated[Path, Argument(metavar="FILE|RUN_DIR", help="A library, or a run that grew its own.")],
    runs: Annotated[
        list[Path] | None, Option("--from", metavar="RUN_DIR", help="First add what this run solved. Repeatable.")
    ] = None,
    plugins: PluginFiles = None,
    json: Json = False,
) -> None:
    """Show each skill of a library, with a picture."""
    # The language brings in Numba, which other commands do without.
    from society.results.skills import example, grow_library

    path = RunFolder(file).skills if file.is_dir() else file
    if file.is_dir() and not path.exists() and not runs:
        raise InputError(f"{file}: it holds no library. Only a run with --learn and no --skills keeps one there")
    with load_plugins(plugins or ()) as loaded:
        for replay in [Replay.of(run_dir) for run_dir in runs or ()]:
            tell(f"Adding what {replay.name} solved to {path}")
            _tell_missing(replay, loaded)
            grow_library(path, replay)
        library = Library.read(path)
        with inside(path):
            shown = [(skill, *example(library, skill)) for skill in library.skills]
    if json:
        print_json({"solved": len(library.solved), "skills": [_as_json(library, *entry) for entry in shown]})
        return
    terminal = console()
    terminal.print(f"{counted(len(shown), 'skill')} from {counted(len(library.solved), 'solved task')}")
    for entry in shown:
        _print(terminal, library, *entry)


def _tell_missing(replay: Replay, loaded: Plugins) -> None:
    for plugin in replay.started().settings.plugins or ():
        if plugin.sha256 not in (each.sha256 for each in loaded):
            tell(f"That run had the plug-in {plugin.name}, and programs that need it count only with --plugin")


def _print(terminal: Console, library: Library, skill: Skill, before: PackedGrid, after: PackedGrid) -> None:
    signature = skill.label(tuple(f"${name}: {kind}" for name, kind in zip(PARAMETERS, skill.takes, strict=False)))
    tasks = [library.solved[use.task].task for use in skill.uses]
    named = ", ".join(tasks[:_TASKS_NAMED]) + ", …" * (len(tasks) > _TASKS_NAMED)
    terminal.print("", Text(plain(signature), "bold"), *laid_out(skill.steps), sep="\n")
    terminal.print(Text(plain(f"  shortens {len(tasks)} tasks: {named}"), "dim"))
    terminal.print(pictures([("given", before), (plain(skill.label(skill.uses[0].arguments)), after)]))


def _as_json(library: Library, skill: Skill, before: PackedGrid, after: PackedGrid) -> dict[str, Any]:
    return {
        "name": skill.name,
        "steps": skill.steps,
        "takes": skill.takes,
        "tasks": [library.solved[use.task].task for use in skill.uses],
        "example": {"arguments": skill.uses[0].arguments, "input": before.rows(), "output": after.rows()},
    }
