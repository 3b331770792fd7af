from collections import Counter
from contextlib import closing
from typing import Annotated

from typer import Exit, Option

from society.commands.options import Jobs, Json
from society.processes.children import every_core
from society.terminal.steps import Steps
from society.terminal.text import counted, plain, print_json

_SHOWN = {
    "broker crashes": "broker crashes",
    "agent crashes": "agent crashes",
    "interrupts": "interrupts",
    "cuts": "cuts",
    "departed": "agents taken for dead",
    "deadline_missed": "deadlines missed",
    "transacted": "transactions checked",
    "work_sold": "steps of auctions checked",
    "born": "births checked",
    "died": "deaths checked",
    "compared": "runs compared with one without faults",
}


def faults(
    seeds: Annotated[int, Option(metavar="N", min=1, max=1_000_000, help="How many runs to simulate.")] = 10_000,
    seed: Annotated[int, Option(metavar="N", min=0, help="The first. A seed always gives the same run.")] = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Simulate runs with bad networks and crashes. The market is checked at every step."""
    # Every other command would start more slowly for these.
    from agents.learning.workers import workers
    from society.simulation.trials import try_seed

    happened, breaches = Counter[str](), {}
    with closing(Steps()) as steps, workers(try_seed, jobs or every_core()) as trials:
        for done, trial in enumerate(trials(range(seed, seed + seeds)), 1):
            happened += trial.happened
            if trial.breach:
                breaches[trial.seed] = trial.breach
            steps.show("simulating", done, seeds)
    counts = {label: happened[key] for key, label in _SHOWN.items()}
    if json:
        print_json({"seeds": seeds, "breaches": breaches, "counts": counts})
    else:
        for label, count in counts.items():
            print(f"{count:>11,}  {label}")
        for number, breach in breaches.items():
            print(plain(f"seed {number}: {breach}"))
        print(f"{len(breaches):,} of {counted(seeds, 'seed')} broke an invariant")
    raise Exit(1 if breaches else 0)
