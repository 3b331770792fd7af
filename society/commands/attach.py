from pathlib import Path
from queue import SimpleQueue
from typing import Annotated

from typer import Argument, Exit, Option

from agents import reports
from agents.spec import AgentSpec, Launch
from dsl.inputs import InputError
from society.agent_process import AgentProcess, Exited
from society.commands.options import payout_of
from society.roster import load_roster
from society.signals import on_interrupt
from society.views.progress import report_lines
from society.views.text import counted, money, tell


def attach(
    run_dir: Annotated[Path, Argument(metavar="RUN_DIR", help="The run's --out. It need not exist yet.")],
    name: Annotated[str, Option("--name", metavar="NAME", help="The agent's name in this run.")],
    upbringing: Annotated[str, Option(metavar="NAME|FILE.toml", help="One of our agents, such as cells.")] = "",
    solver: Annotated[str, Option(metavar="FILE.py:FUNC", help="A Python function from task to grids.")] = "",
    exec: Annotated[str, Option(metavar="COMMAND", help="A program: one JSON line in, one out.")] = "",
    submission: Annotated[str, Option(metavar="FILE", help="A finished Kaggle submission to bid.")] = "",
    tasks: Annotated[str, Option("--tasks", metavar="TASKS", help="The tasks that --submission answers.")] = "",
    society: Annotated[str, Option(metavar="NAME|FILE.toml", help="A whole society, as one agent.")] = "",
    shadow: Annotated[bool, Option("--shadow", help="Be scored, but not ranked or paid.")] = False,
    jobs: Annotated[int, Option(metavar="N", help="Copies of the solver to run at once.")] = 1,
    python: Annotated[str, Option(metavar="PATH", help="The interpreter for --solver.")] = "",
    payout_asset: Annotated[str, Option(metavar="ID", help="The 1Click asset to quote its earnings in.")] = "",
    payout_address: Annotated[str, Option(metavar="ADDRESS", help="Its address on that asset's chain.")] = "",
) -> None:
    """Add an agent to a run, before it starts or as it goes."""
    payout = payout_of(payout_asset, payout_address)
    spec = AgentSpec(name, upbringing, solver, exec, submission, tasks, python, jobs, shadow, None, society, payout)
    spec.check(Path.cwd())
    if society:
        load_roster(society, nesting=1)
    if run_dir.is_file():
        raise InputError(f"{run_dir}: give the run's folder, not a file")
    launch = Launch(spec, str(Path.cwd()), str(run_dir.absolute()), spec.load_upbringing(Path.cwd()))
    inbox: SimpleQueue[reports.Report | Exited] = SimpleQueue()
    process = AgentProcess(launch, inbox.put)
    with on_interrupt(process.ask_to_stop):
        while not isinstance(report := inbox.get(), Exited):
            if isinstance(report, reports.Failed) and report.bad_input:
                process.wait()
                raise InputError(report.cause)
            for line in _lines(report, run_dir):
                tell(f"{name}: {line}")
    tell(f"{name}: {report if report.status else 'has left the run'}")
    raise Exit(1 if report.status else 0)


def _lines(report: reports.Report, run_dir: Path) -> list[str]:
    match report:
        case reports.Waiting():
            return [f"ready, and waiting for a run to start in {run_dir}"]
        case reports.Joined():
            return ["joined"]
        case reports.Played():
            return [f"round {report.round}: {counted(report.bids, 'bid')}, earned {money(report.earned)}"]
    return report_lines(report)
