"""The `society` command."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from dsl.inputs import InputError
from protocols.garbage import collect_seldom
from protocols.version import VERSION
from society.terminal.streams import prepare_streams
from society.terminal.text import tell, tell_waits

_TYPER_INTERRUPTED = 130
# Each with its module in `society.commands`, and its function or group there.
_COMMANDS = {
    "run": ("run", "run"),
    "evolve": ("evolve", "evolve"),
    "solve": ("solve", "solve"),
    "attach": ("attach", "attach"),
    "invite": ("invite", "invite"),
    "replay": ("replay", "replay"),
    "dashboard": ("dashboard", "dashboard"),
    "export": ("export", "export"),
    "score": ("score", "score"),
    "sweep": ("sweep", "sweep"),
    "skills": ("skills", "skills"),
    "raise": ("raising", "raise_mind"),
    "raise-offers": ("raise_offers", "raise_offers"),
    "bench": ("bench", "app"),
    "protocol": ("protocol", "app"),
    "chain": ("chain", "app"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    prepare_streams()
    tell_waits()
    try:
        _app(sys.argv[1:] if arguments is None else arguments)(arguments, prog_name="society")
    except InputError as error:
        _fail(str(error), 2)
    except MemoryError:
        _fail("out of memory", 1)
    except Exception as error:
        # These names load the broker, which a command that ends well may never need.
        from broker.journal.store import BadEventError
        from chain.ledger import ChainError
        from society.runs.launcher import RunAbortedError

        if not isinstance(error, BadEventError | OSError | ChainError | RunAbortedError):
            raise
        _fail(f"bad journal: {error}" if isinstance(error, BadEventError) else str(error), 1)
    except SystemExit as ending:
        if ending.code == _TYPER_INTERRUPTED:
            _fail("interrupted", 1)
        raise


def _app(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that is asked for, since loading them all would slow every start."""
    app = typer.Typer(
        help="Small learners that solve ARC puzzles on a CPU and trade them in a replayable market.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in _COMMANDS.keys() & arguments[:1] or _COMMANDS:
        module, attribute = _COMMANDS[name]
        if isinstance(command := getattr(import_module(f"society.commands.{module}"), attribute), typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    # What was imported lasts to the end, so no collection need go through it, not even the last.
    gc.freeze()
    collect_seldom()
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"arc-society {VERSION}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def _fail(cause: str, status: int) -> NoReturn:
    tell(f"society: {cause}")
    sys.exit(status)
