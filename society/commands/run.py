import shlex
import sys
import time
from contextlib import closing, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from chain.ledger import ChainError
from dsl.inputs import InputError
from society.api import on_chain, resumed_plan
from society.commands.options import (
    ACCOUNT,
    NETWORK,
    AllowMainnet,
    ContractId,
    Credentials,
    Json,
    Limit,
    Port,
    Seed,
    Unseal,
)
from society.dashboard.companion import companion
from society.launcher import Launcher, Run
from society.network import Near
from society.plan import DEFAULT_BOUNTY, DEFAULT_DEADLINE_SECONDS, Plan, make_plan, new_folder_name
from society.signals import wait_for_interrupt
from society.views.progress import progress_view
from society.views.text import console, print_json, tell
from society.views.totals import closing_table

_TASKS_HELP = (
    "A named set (arc1-train, arc2-new, dev, dev-study, dev-check, arc1-eval, arc2-eval), synthetic or "
    "generated, an ARC task file, a folder of them, or Kaggle's *_challenges.json. "
    "By default, 20 tasks of ARC-AGI-1."
)


def run(
    context: Context,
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
    resume: Annotated[bool, Option("--resume", help="Go on with the run in --out, which was killed.")] = False,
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
    """Start a broker and its agents, and solve tasks through the market."""
    # Until now this process has only been importing, so its CPU time stands for its age too.
    began = time.monotonic() - time.process_time(), 0.0
    if resume:
        plan = resumed_plan(_folder_to_resume(context, out))
    else:
        near = _near(chain, network, account, credentials, contract, allow_mainnet)
        plan = make_plan(
            tasks,
            society=society,
            budget=budget,
            rules=rules,
            limit=limit,
            seed=seed,
            out=out or new_folder_name(),
            blind=blind,
            wait_for=wait_for,
            deadline=deadline,
            learn=learn,
            skills=skills,
            bounty=bounty,
        )
        plan = on_chain(plan, near)
    for note in (*plan.tasks.notes, *plan.notes):
        tell(note)
    with companion(plan, port, unseal) if dashboard else nullcontext() as address:
        if address:
            tell(f"The dashboard is at {address}")
        status = _launch(plan, began, unseal, json).summary.status
        if address and status == "complete" and sys.stdin and sys.stdin.isatty():
            tell(f"The dashboard stays at {address} until Ctrl-C")
            wait_for_interrupt()
    raise Exit(0 if status == "complete" else 1)


def _launch(plan: Plan, began: tuple[float, float], unseal: bool, json: bool) -> Run:
    try:
        with closing(progress_view(unseal)) as progress:
            ended = Launcher(plan, progress, began).run()
    except ChainError as error:
        raise ChainError(f"{error}. To go on: society run --resume --out {shlex.quote(str(plan.out))}") from None
    tell("")
    if json:
        print_json(asdict(ended.summary))
    else:
        console().print(closing_table(ended.summary))
    for line in ended.cause.splitlines():
        tell(f"society: {line}")
    if ended.payouts:
        tell(f"The payout report is {ended.payouts}")
    if plan.near and ended.summary.status != "complete":
        tell("Lots may still be open: society chain withdraw --end-lots ends them")
    if ended.skills:
        tell(f"To see what it learned: society skills {shlex.quote(str(ended.skills))}")
    tell(f"To see it: society dashboard {shlex.quote(str(ended.folder))}")
    tell(f"To check this run: society replay {shlex.quote(str(ended.folder))} --verify")
    return ended


def _folder_to_resume(context: Context, out: Path | None) -> Path:
    given = {option.name for option in context.command.params if context.params[str(option.name)] != option.default}
    if not out or given - {"resume", "out", "unseal", "json", "dashboard", "port"}:
        raise InputError("--resume takes the run's folder as --out, and every other choice from there")
    return out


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
