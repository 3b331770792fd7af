"""Flags that several commands share."""

from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Unseal = Annotated[bool, Option("--unseal", help="Show held-out tasks one by one, not only as totals.")]
Limit = Annotated[int | None, Option(metavar="N", help="Take only the first N tasks.")]
Seed = Annotated[int, Option(metavar="N", help="Draws the default sample and the synthetic tasks.")]
