from pathlib import Path
from typing import Annotated

from typer import Option

from society.commands.options import Beside, Protocols, RulesFile, RunDir, Unseal
from society.exports import files
from society.terminal.text import tell


def export(
    run_dir: RunDir,
    format: Annotated[str, Option(metavar="html|csv|jsonl|submission", help="What to write.")],
    out: Annotated[Path, Option(metavar="PATH", help="A new file; or for all the tables, a folder.")],
    table: Annotated[
        str | None, Option(metavar="NAME", help="Only this table, such as lots, bids, payments, agents or kinds.")
    ] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="A submission of this agent's own guesses.")] = None,
    without: Annotated[
        list[str] | None, Option(metavar="NAME", help="A submission as if this agent had not bid. Repeatable.")
    ] = None,
    rules_file: RulesFile = None,
    beside: Beside = None,
    protocol: Protocols = None,
    unseal: Unseal = False,
) -> None:
    """Write a run as a web page, tidy tables or a submission."""
    written = files.export(
        run_dir,
        format=format,
        out=out,
        table=table,
        agent=agent,
        without=without or (),
        rules_file=rules_file,
        beside=beside,
        protocols=protocol or (),
        unseal=unseal,
    )
    for path in sorted(written.iterdir()) if written.is_dir() else [written]:
        tell(f"Wrote {path}")
    if format in ("csv", "jsonl") and not table and written.is_file():
        tell("A file holds one table, which --table chooses. A folder as --out gets all five")
