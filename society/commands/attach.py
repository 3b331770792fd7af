from pathlib import Path
from queue import SimpleQueue
from typing import Annotated, Any

from typer import Argument, Exit, Option

from agents.registry import load_upbringing
from agents.registry.plugins import choose_plugins, using
from agents.runtime import reports
from agents.spec import AgentSpec, Launch, read_invite
from dsl.inputs import InputError, brief
from protocols.codec import MalformedError, from_json
from society.commands.options import PluginFiles, payout_of
from society.processes.agent_process import MAX_RESTARTS, AgentProcess, Exited
from society.processes.signals import on_interrupt
from society.runs.allocation import check_offers
from society.runs.roster import load_roster
from society.terminal.progress import report_lines
from society.terminal.steps import StepLines
from society.terminal.text import counted, money, tell


def attach(
    place: Annotated[
        Path, Argument(metavar="RUN_DIR|INVITE", help="The run's --out, which need not exist yet; or an invite.")
    ],
    name: Annotated[str, Option("--name", metavar="NAME", help="The agent's name. An invite has its own.")] = "",
    upbringing: Annotated[str, Option(metavar="NAME|FILE.toml", help="One of our agents, such as cells.")] = "",
    solver: Annotated[
        str, Option(metavar="FILE.py:NAME", help="A Python function from task to grids, or a class with bid.")
    ] = "",
    exec: Annotated[str, Option(metavar="COMMAND", help="A program: one JSON line in, one out.")] = "",
    strategy: Annotated[bool, Option("--strategy", help="The --exec program takes a strategy's calls.")] = False,
    args: Annotated[str, Option(metavar="JSON", help='The solver\'s arguments, like {"margin": 0.05}.')] = "",
    mind: Annotated[
        str, Option(metavar="NAME|FILE.toml", help="An upbringing whose candidates a strategy is given.")
    ] = "",
    offers: Annotated[
        str, Option(metavar="FILE|untrained|none", help="What an upbringing prices its work with, in an auction.")
    ] = "",
    submission: Annotated[str, Option(metavar="FILE", help="A finished Kaggle submission to bid.")] = "",
    tasks: Annotated[str, Option("--tasks", metavar="TASKS", help="The tasks that --submission answers.")] = "",
    society: Annotated[str, Option(metavar="NAME|FILE.toml|DIR", help="A whole society, as one agent.")] = "",
    plugins: PluginFiles = None,
    shadow: Annotated[bool, Option("--shadow", help="Be scored, but not ranked or paid.")] = False,
    jobs: Annotated[int, Option(metavar="N", help="Copies of the solver to run at once.")] = 1,
    python: Annotated[str, Option(metavar="PATH", help="The interpreter for --solver.")] = "",
    payout_asset: Annotated[str, Option(metavar="ID", help="The 1Click asset to quote its earnings in.")] = "",
    payout_address: Annotated[str, Option(metavar="ADDRESS", help="Its address on that asset's chain.")] = "",
    stay: Annotated[bool, Option("--stay", help="With an invite, serve one run after another.")] = False,
) -> None:
    """Add an agent to a run, before it starts or as it goes."""
    invite = read_invite(place) if place.is_file() or place.suffix == ".invite" else None
    if invite and name not in ("", invite.name):
        raise InputError(f"{place}: this invite is for the name {invite.name}")
    if not invite and not name and not place.exists():
        raise InputError(f"{place}: no such invite. If it is to be a run's folder, give the agent a --name")
    if not invite and (stay or not name):
        raise InputError("--stay goes with an invite" if stay else "give the agent a --name")
    name, payout = invite.name if invite else name, payout_of(payout_asset, payout_address)
    spec = AgentSpec(
        name=name,
        upbringing=upbringing,
        solver=solver,
        exec=exec,
        submission=submission,
        tasks=tasks,
        python=python,
        jobs=jobs,
        shadow=shadow,
        society=society,
        payout=payout,
        args=_arguments(args),
        mind=mind,
        strategy=strategy,
        offers=offers,
    )
    spec.check(Path.cwd())
    check_offers([spec], Path.cwd())
    if society and invite:
        raise InputError("a whole society attaches only on the run's own machine")
    has_minds = bool(spec.upbringing_name or society)
    if plugins and not has_minds:
        raise InputError("--plugin goes only with --upbringing, --mind or --society")
    chosen = choose_plugins(plugins or ()) if has_minds else ()
    if society:
        load_roster(society, nesting=1, plugins=chosen)
    run_dir, invite_file = ("", str(place.absolute())) if invite else (str(place.absolute()), "")
    with using(chosen):
        plain = load_upbringing(spec.upbringing_name, Path.cwd()).plain() if spec.upbringing_name else None
    launch = Launch(spec, str(Path.cwd()), run_dir, plain, invite=invite_file, stays=stay, plugins=chosen)
    raise Exit(_supervise(launch, f"at {invite.address}" if invite else f"in {place}"))


def _arguments(text: str) -> dict[str, Any]:
    try:
        return from_json(text or "{}", dict[str, Any])
    except MalformedError:
        raise InputError(f"""--args is a JSON object, like '{{"margin": 0.05}}'; not {brief(text)}""") from None


def _supervise(launch: Launch, where: str) -> int:
    """An agent that crashes after it has joined is started again."""
    inbox: SimpleQueue[reports.Report | Exited | None] = SimpleQueue()
    name, process, restarts, may_restart = launch.spec.name, AgentProcess(launch, inbox.put), 0, False
    steps = StepLines()
    with on_interrupt(lambda: inbox.put(None)):
        while True:
            match report := inbox.get():
                case None:
                    restarts = MAX_RESTARTS
                    process.ask_to_stop()
                    continue
                case reports.Progress():
                    steps.show(report.doing, report.done, report.total, name)
                case reports.Failed(bad_input=True):
                    process.wait()
                    raise InputError(report.cause)
                case reports.Joined() | reports.Failed(is_final=True):
                    may_restart = isinstance(report, reports.Joined)
                case Exited() if report.status and may_restart and restarts < MAX_RESTARTS:
                    process.ask_to_stop()
                    restarts += 1
                    process, report = AgentProcess(launch, inbox.put), Exited(report.status, restarts)
                case Exited():
                    tell(f"{name}: {report if report.status else 'has left the run'}")
                    return 1 if report.status else 0
            for line in _lines(report, where):
                tell(f"{name}: {line}")


def _lines(report: reports.Report | Exited, where: str) -> list[str]:
    match report:
        case reports.Waiting():
            return [f"ready, and waiting for a run to start {where}"]
        case reports.Joined():
            return ["joined"]
        case reports.Played():
            return [f"round {report.round}: {counted(report.bids, 'bid')}, earned {money(report.earned)}"]
    return report_lines(report)
