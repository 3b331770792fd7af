import shlex
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from chain.ledger import ChainError
from dsl.inputs import InputError
from protocols.run_folder import RunFolder
from protocols.storage import is_disk_full
from society.api import RunAbortedError, on_chain
from society.commands.options import (
    ACCOUNT,
    NETWORK,
    AllowMainnet,
    Cluster,
    ContractId,
    Credentials,
    Guests,
    Json,
    Limit,
    Port,
    Seed,
    Unseal,
)
from society.dashboard.process import dashboard_process
from society.near.settings import Near
from society.processes.hosting import Listener, guest_list
from society.processes.signals import until_interrupt
from society.runs.launcher import Launcher, Run
from society.runs.plan import DEFAULT_BOUNTY, Plan, check_cluster, make_plan, new_folder_name
from society.runs.resume import check_same_plan, check_same_run, resumed_plan, run_that_is_over
from society.terminal.progress import progress_view
from society.terminal.text import console, print_json, tell
from society.terminal.totals import closing_table

_TASKS_HELP = (
    "A named set (arc1-train, arc2-new, dev, dev-study, dev-check, arc1-eval, arc2-eval), synthetic or "
    "generated, an ARC task file, a folder of them, or Kaggle's *_challenges.json. "
    "By default, 20 tasks of ARC-AGI-1."
)


def run(
    context: Context,
    tasks: Annotated[str | None, Argument(metavar="TASKS", help=_TASKS_HELP, show_default=False)] = None,
    society: Annotated[
        str,
        Option(
            metavar="NAME|FILE.toml",
            help="arc (without its core below standard), hand-set, paper, one upbringing alone, or a roster.",
        ),
    ] = "arc",
    budget: Annotated[
        str | None,
        Option(
            metavar="NAME|SECONDS", help="CPU-seconds a task: fast (0.5), standard (3, the default) or deep (15)."
        ),
    ] = None,
    time_limit: Annotated[
        str | None,
        Option(metavar="DURATION", help="Like 45m or 11h30m: spread it over the tasks, and end on time."),
    ] = None,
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
        float | None, Option(metavar="SECONDS", help="How long a task waits for a bid. By default 120.")
    ] = None,
    bind: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Admit invited agents from other machines here.")
    ] = None,
    guests: Guests = None,
    cluster: Cluster = "",
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out, however it stopped.")] = False,
    bounty: Annotated[str, Option(metavar="AMOUNT", help='For each lot: units, or like "0.01 NEAR".')] = str(
        DEFAULT_BOUNTY
    ),
    chain: Annotated[str, Option(metavar="local|near", help="Where the market settles.")] = "local",
    network: Annotated[str | None, NETWORK] = None,
    account: Annotated[str | None, ACCOUNT] = None,
    credentials: Credentials = None,
    contract: ContractId = None,
    allow_mainnet: AllowMainnet = False,
    dashboard: Annotated[bool, Option("--dashboard", help="Serve a page that follows the run.")] = False,
    port: Port = 0,
    unseal: Unseal = False,
    json: Json = False,
) -> None:
    """Solve tasks with a society of agents, through its market."""
    # Until now this process has only been importing, so its CPU time stands for its age too.
    began = time.monotonic() - time.process_time(), 0.0
    if guests and not bind:
        raise InputError("--guests goes with --bind")
    if port and not dashboard:
        raise InputError("--port goes with --dashboard")
    if resume and not out:
        raise InputError("--resume takes the run's folder as --out")
    near = _near(chain, network, account, credentials, contract, allow_mainnet)
    listener = Listener.at(bind, guests) if bind else None
    chosen = partial(
        make_plan,
        tasks,
        society=society,
        budget=budget,
        rules=rules,
        limit=limit,
        seed=seed,
        blind=blind,
        wait_for=wait_for,
        deadline=deadline,
        learn=learn,
        skills=skills,
        bounty=bounty,
        time_limit=time_limit,
        listener=listener,
        cluster=cluster,
    )
    has_choices = _has_choices(context)
    if resume and out and (ended := run_that_is_over(out)):
        if has_choices:
            check_same_run(out, replace(chosen(out=None), near=near))
        tell(f"The run in {out} is already complete")
        _show(ended, json)
        return
    if resume and out and not (has_choices and RunFolder(out).is_free):
        plan = resumed_plan(out)
        if has_choices:
            check_same_plan(plan, replace(chosen(out=None), near=near))
        plan = replace(plan, listener=listener or plan.listener, cluster=cluster or plan.cluster)
        check_cluster(plan.cluster, plan.settings.learn)
    else:
        plan = on_chain(chosen(out=out or new_folder_name()), near)
    for note in (*plan.tasks.notes, *plan.tasks.warnings, *plan.notes):
        tell(note)
    if plan.listener:
        invited = ", ".join(guest.name for guest in guest_list(plan.listener.guests).guests())
        tell(f"Invited to {plan.listener.address}: {invited or 'nobody yet; see society invite'}")
    with dashboard_process(plan, port, unseal) if dashboard else nullcontext() as address:
        if address:
            tell(f"The dashboard is at {address}")
        status = _launch(plan, began, unseal, json).summary.status
        if address and status == "complete" and sys.stdin and sys.stdin.isatty():
            with until_interrupt():
                tell(f"The dashboard stays at {address} until Ctrl-C")
    raise Exit(0 if status in ("complete", "out of time") else 1)


def _launch(plan: Plan, began: tuple[float, float], unseal: bool, json: bool) -> Run:
    assert plan.out
    to_go_on = f"society run --resume --out {shlex.quote(str(plan.out))}"
    try:
        with closing(progress_view(unseal)) as progress:
            ended = Launcher(plan, progress, began).run()
    except ChainError as error:
        raise ChainError(f"{error}. To go on: {to_go_on}") from None
    except OSError as error:
        advice = f"To go on: {to_go_on}" if RunFolder(plan.out).plan.exists() else "The run has not begun"
        cause = "the disk is full" if is_disk_full(error) else error.strerror or error
        raise RunAbortedError(f"{error.filename or plan.out}: {cause}. {advice}") from None
    _show(ended, json)
    if ended.summary.status != "complete":
        tell(f"To go on: {to_go_on}")
        members = {agent.name for agent in plan.roster.agents}
        if not plan.listener and (
            attached := [each.name for each in ended.summary.agents if each.name not in members]
        ):
            tell(f"Before that, attach {', '.join(attached)} again, or the run goes on without")
        if ended.summary.status == "out of time" and not ended.summary.tasks:
            tell("The time limit was used up before any task had settled; loading and compiling count")
        if plan.near:
            tell("Or, to end the lots that are still open: society chain withdraw --end-lots")
    return ended


def _show(ended: Run, json: bool) -> None:
    tell("")
    if json:
        print_json(asdict(ended.summary))
    else:
        console().print(closing_table(ended.summary))
    for line in ended.cause.splitlines():
        tell(f"society: {line}")
    if ended.payouts:
        tell(f"The payout report is {ended.payouts}")
    if ended.skills:
        tell(f"To see what it learned: society skills {shlex.quote(str(ended.skills))}")
    tell(f"To see it: society dashboard {shlex.quote(str(ended.folder))}")
    tell(f"To check this run: society replay {shlex.quote(str(ended.folder))} --verify")


def _has_choices(context: Context) -> bool:
    given = {option.name for option in context.command.params if context.params[str(option.name)] != option.default}
    return bool(given - {"resume", "out", "unseal", "json", "dashboard", "port", "bind", "guests", "cluster"})


def _near(
    chain: str,
    network: str | None,
    account: str | None,
    credentials: Path | None,
    contract: str | None,
    allow: bool,
) -> Near | None:
    if chain == "near" and network and account:
        return Near(network, account, credentials, contract, allow)
    if chain != "local" or network or account or credentials or contract or allow:
        raise InputError("the chain is local; or near, with --network and --account")
    return None
