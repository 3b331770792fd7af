"""The `society` command."""

import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from broker.journal import BadEventError
from chain.ledger import ChainError
from dsl.inputs import InputError
from society.api import RunAbortedError
from society.commands import chain, protocol
from society.commands.attach import attach
from society.commands.bench_arc import arc
from society.commands.bench_bus import bus
from society.commands.bench_core import core
from society.commands.bench_faults import faults
from society.commands.dashboard import dashboard
from society.commands.export import export
from society.commands.invite import invite
from society.commands.raising import raise_mind
from society.commands.replay import replay
from society.commands.run import run
from society.commands.score import score
from society.commands.skills import skills
from society.commands.sweep import sweep
from society.version import VERSION
from society.views.text import tell

_TYPER_INTERRUPTED = 130

app = typer.Typer(
    help="Small learners that solve ARC puzzles on a CPU and trade them in a replayable market.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (run, attach, invite, replay, dashboard, export, score, sweep, skills):
    app.command()(command)
app.command("raise")(raise_mind)
bench = typer.Typer(help="Measure scores and speeds.", no_args_is_help=True, rich_markup_mode=None)
for benchmark in (arc, core, bus, faults):
    bench.command()(benchmark)
app.add_typer(bench, name="bench")
app.add_typer(protocol.app, name="protocol")
app.add_typer(chain.app, name="chain")


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"arc-society {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="society")
    except InputError as error:
        _fail(str(error), 2)
    except BadEventError as error:
        _fail(f"bad journal: {error}", 1)
    except (OSError, ChainError, RunAbortedError) as error:
        _fail(str(error), 1)
    except SystemExit as ending:
        if ending.code == _TYPER_INTERRUPTED:
            _fail("interrupted", 1)
        raise


def _fail(cause: str, status: int) -> NoReturn:
    tell(f"society: {cause}")
    sys.exit(status)
