from contextlib import closing, nullcontext
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from chain.market import DEFAULT_MAX_SEATS
from society.bench.bus import measure
from society.commands.options import Json
from society.terminal.steps import Steps
from society.terminal.text import console, print_json, table

_BIDS = 20_000
_LEAST_ROUNDS = 100


def bus(
    agents: Annotated[
        list[int] | None,
        Option(metavar="N", min=1, max=DEFAULT_MAX_SEATS, help="Repeatable. By default 5, 50 and 200."),
    ] = None,
    rounds: Annotated[
        int | None,
        Option(metavar="N", min=_LEAST_ROUNDS, max=1_000_000, help="By default, enough for 20,000 bids."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the runs here.")] = None,
    json: Json = False,
) -> None:
    """Count rounds a second with trivial agents. A bare exchange of the same messages follows."""
    # Not the system's temporary folder, which may be in memory: a journal's cost is that of the disk.
    with (
        nullcontext(out) if out else TemporaryDirectory(prefix="bench-", dir=".") as folder,
        closing(Steps()) as steps,
    ):
        rows = [
            measure(
                count, rounds or max(_LEAST_ROUNDS, _BIDS // count), Path(folder, f"{count}-agents"), steps.show
            )
            for count in dict.fromkeys(agents or (5, 50, 200))
        ]
    if json:
        print_json([asdict(row) for row in rows])
        return
    shown = table(
        *(">agents", ">rounds", ">rounds/s", ">bare", ">of bare", ">ms a round", ">broker's MB"),
        *(">run s", ">verify s", ">--round s"),
    )
    for row in rows:
        rates = (row.rounds_a_second, row.bare_rounds_a_second)
        shown.add_row(
            *(str(row.agents), f"{row.rounds:,}", *(f"{rate:.1f}" for rate in rates), f"{rates[0] / rates[1]:.0%}"),
            "{:.2f} → {:.2f}".format(*row.milliseconds_a_round),
            "{:.0f} → {:.0f}".format(*row.broker_megabytes),
            *(f"{seconds:.2f}" for seconds in (row.run_seconds, row.verify_seconds, row.replay_round_seconds)),
        )
    console().print(shown)
