import shlex
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from chain.ledger import ChainError
from dsl.inputs import InputError
from protocols.run_folder import RunFolder
from protocols.storage import is_disk_full
from society.commands.options import (
    ACCOUNT,
    NETWORK,
    AllowMainnet,
    ContractId,
    Credentials,
    Json,
    Port,
    Unseal,
)
from society.commands.run_options import has_choices, with_run_options
from society.dashboard.process import dashboard_process
from society.near.settings import Near
from society.processes.hosting import guest_list
from society.processes.signals import until_interrupt
from society.runs.launcher import Launcher, Run, RunAbortedError, on_chain
from society.runs.options import RunOptions
from society.runs.plan import Plan, check_cluster, make_plan, new_folder_name
from society.runs.resume import check_same_plan, check_same_run, resumed_plan, run_that_is_over
from society.terminal.progress import progress_view
from society.terminal.text import console, print_json, tell
from society.terminal.totals import closing_table

_TASKS_HELP = (
    "A named set (arc1-train, arc2-new, dev, dev-study, dev-check, arc1-eval, arc2-eval), synthetic or "
    "generated, an ARC task file, a folder of them, or Kaggle's *_challenges.json. "
    "By default, 20 tasks of ARC-AGI-1 that the minds were designed on."
)


@with_run_options
def run(
    options: RunOptions,
    tasks: Annotated[str | None, Argument(metavar="TASKS", help=_TASKS_HELP, show_default=False)] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out, however it stopped.")] = False,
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
    out = Path(options.out) if options.out else None
    if options.guests and not options.bind:
        raise InputError("--guests goes with --bind")
    if port and not dashboard:
        raise InputError("--port goes with --dashboard")
    if resume and not out:
        raise InputError("--resume takes the run's folder as --out")
    near = _near(chain, network, account, credentials, contract, allow_mainnet)
    options = replace(options, tasks=tasks, chain=near, out=None)
    if resume and out and (ended := run_that_is_over(out)):
        if has_choices(options):
            check_same_run(out, make_plan(options))
        tell(f"The run in {out} is already complete")
        _show(ended, json)
        return
    if resume and out and not (has_choices(options) and RunFolder(out).is_free):
        plan = resumed_plan(out)
        if has_choices(options):
            check_same_plan(plan, make_plan(options))
        plan = replace(plan, listener=options.listener or plan.listener, cluster=options.cluster or plan.cluster)
        check_cluster(plan.cluster, plan.settings.learn)
    else:
        plan = on_chain(make_plan(replace(options, out=out or new_folder_name())))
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
    _show(ended, json, plan.rules.file)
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


def _show(ended: Run, json: bool, rules_file: Path | None = None) -> None:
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
    if ended.summary.tasks and not ended.summary.held_out_tasks:
        tell(f"To see a round's bids and payments: society replay {shlex.quote(str(ended.folder))} --round 1")
    with_rules = f" --rules-file {shlex.quote(str(rules_file))}" if rules_file else ""
    tell(f"To check this run: society replay {shlex.quote(str(ended.folder))} --verify{with_rules}")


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
