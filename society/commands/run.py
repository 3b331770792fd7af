import shlex
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from society.commands.options import Json, Limit, Seed, Unseal
from society.launcher import Launcher
from society.plan import DEFAULT_DEADLINE_SECONDS, make_plan
from society.views.progress import progress_view
from society.views.text import console, print_json, tell
from society.views.totals import closing_table

_TASKS_HELP = (
    "A named set (arc1-train, arc2-new, dev, dev-study, dev-check, arc1-eval, arc2-eval), synthetic or "
    "generated, an ARC task file, a folder of them, or Kaggle's *_challenges.json. "
    "By default, 20 tasks of ARC-AGI-1."
)


def run(
    tasks: Annotated[str | None, Argument(metavar="[TASKS]", help=_TASKS_HELP, show_default=False)] = None,
    society: Annotated[
        str, Option(metavar="NAME|FILE.toml", help="arc, hand-set, paper, one upbringing alone, or a roster.")
    ] = "arc",
    budget: Annotated[
        str, Option(metavar="NAME|SECONDS", help="CPU-seconds a task: fast (0.5), standard (3) or deep (15).")
    ] = "standard",
    rules: Annotated[str, Option(metavar="NAME", help="The market's rules: evidence or paper.")] = "evidence",
    limit: Limit = None,
    seed: Seed = 0,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new folder. By default, one under runs/.")] = None,
    blind: Annotated[bool, Option("--blind", help="Keep the answers from the market; score afterwards.")] = False,
    learn: Annotated[bool, Option("--learn", help="Carry skills and calibration from task to task.")] = False,
    skills: Annotated[
        Path | None, Option(metavar="FILE", help="A skill library to start from. With --learn it is made or grown.")
    ] = None,
    wait_for: Annotated[int, Option(metavar="N", help="Start once N more agents have attached.")] = 0,
    deadline: Annotated[
        float, Option(metavar="SECONDS", help="How long a task waits for a bid.")
    ] = DEFAULT_DEADLINE_SECONDS,
    unseal: Unseal = False,
    json: Json = False,
) -> None:
    """Start a broker and its agents, and solve tasks through the market."""
    # Until now this process has only been importing, so its CPU time stands for its age too.
    began = time.monotonic() - time.process_time(), 0.0
    plan = make_plan(
        tasks,
        society=society,
        budget=budget,
        rules=rules,
        limit=limit,
        seed=seed,
        out=out,
        blind=blind,
        wait_for=wait_for,
        deadline=deadline,
        learn=learn,
        skills=skills,
    )
    for note in plan.tasks.notes:
        tell(note)
    with closing(progress_view(unseal)) as progress:
        ended = Launcher(plan, progress, began).run()
    tell("")
    if json:
        print_json(asdict(ended.summary))
    else:
        console().print(closing_table(ended.summary))
    for line in ended.cause.splitlines():
        tell(f"society: {line}")
    if ended.skills:
        tell(f"To see what it learned: society skills {shlex.quote(str(ended.skills))}")
    tell(f"To check this run: society replay {shlex.quote(str(ended.folder))} --verify")
    raise Exit(0 if ended.summary.status == "complete" else 1)
