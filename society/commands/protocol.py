from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Option, Typer

from dsl.inputs import inside, read_toml
from society.commands.batches import counting_runner
from society.commands.options import Cluster, Json
from society.experiments.files import Files, files_of, find_protocol, read_record, shipped_protocols
from society.experiments.procedure import Procedure
from society.experiments.result import Result
from society.terminal.protocols import result_tables
from society.terminal.result_plot import result_plot
from society.terminal.steps import Steps
from society.terminal.text import console, plain, print_json, table, tell

app = Typer(help="Experiments that are frozen before they are scored.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, Argument(metavar="NAME|FILE.toml", help="A shipped protocol, or your own.")]


@app.command()
def freeze(name: Name) -> None:
    """Record hashes of a protocol, its tasks, its weights and the code."""
    tell(f"Frozen in {_procedure(name).freeze()}")


@app.command()
def score(
    name: Name,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Run it again into this folder, and say what differs.")
    ] = None,
    cluster: Cluster = "",
    json: Json = False,
) -> None:
    """Run a frozen protocol, once, and plot its result. If it is interrupted, the same command goes on."""
    procedure = _procedure(name, cluster)
    _print(procedure.rerun(out) if out else procedure.score(), json)


@app.command()
def show(
    name: Annotated[str, Argument(metavar="NAME|FILE.toml|DIR", help="A protocol, or the folder of a rerun.")],
    json: Json = False,
) -> None:
    """Print a protocol's result."""
    files = files_of(name)
    if files.status == "scored":
        _print(read_record(files.result, Result), json)
    elif json:
        print_json({"status": files.status, **msgspec.to_builtins(Result(name=Path(name).stem, title=""))})
    else:
        print(plain(f"{name} is {'frozen' if files.status == 'frozen' else 'a draft'}, and has not been scored"))


@app.command("list")
def list_protocols(json: Json = False) -> None:
    """List the shipped protocols."""
    rows = []
    for name, path in shipped_protocols().items():
        with inside(path):
            rows.append({"name": name, "status": Files.beside(path).status, "title": read_toml(path)["title"]})
    listed = table("protocol", "status", "title")
    for row in rows:
        listed.add_row(*row.values())
    if json:
        print_json(rows)
    else:
        console().print(listed)


def _procedure(name: str, cluster: str = "") -> Procedure:
    return Procedure(find_protocol(name), counting_runner(cluster), Steps(bars=False).show, result_plot)


def _print(result: Result, json: bool) -> None:
    if json:
        print_json({"status": "scored", **msgspec.to_builtins(result)})
    else:
        console().print(result_tables(result))
