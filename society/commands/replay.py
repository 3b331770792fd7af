from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from rich.console import RenderableType
from typer import Option

from broker.journal.replay import Replay
from broker.journal.store import BadEventError
from broker.journal.verify_nested import verify_nested
from broker.reports.counterfactual import ASSUMPTIONS
from broker.rule_choice import RulesChoice, choose_rules
from dsl.inputs import InputError
from society.commands.options import AllowMainnet, Json, RulesFile, RunDir, Unseal
from society.terminal.round_json import round_json
from society.terminal.rounds import round_line, round_story
from society.terminal.text import console, counted, plain, print_json
from society.terminal.totals import closing_table, counterfactual_table, verification_lines

_Shown = tuple[dict[str, Any], list[RenderableType]]


def replay(
    run_dir: RunDir,
    round: Annotated[int | None, Option(metavar="N", help="Tell one round's story. The first is 1.")] = None,
    verify: Annotated[
        bool, Option("--verify", help="Recheck the hash chain, signatures, commitments and payments.")
    ] = False,
    rules: Annotated[
        str | None,
        Option("--rules", metavar="RULES", help="Settle the same bids under these rules, given as for run."),
    ] = None,
    rules_file: RulesFile = None,
    network: Annotated[
        str | None, Option(metavar="NAME|URL", help="With --verify, check each transaction on this NEAR network.")
    ] = None,
    allow_mainnet: AllowMainnet = False,
    unseal: Unseal = False,
    json: Json = False,
) -> None:
    """Read a run back from its journal alone."""
    recorded = Replay.of(run_dir)
    if network and not verify:
        raise InputError("--network goes with --verify")
    if rules_file and not verify:
        raise InputError("--rules-file goes with --verify; nothing else here needs it")
    other = choose_rules(rules) if rules else None
    if (
        other
        and not rules_file
        and (variant := recorded.started().settings.variant)
        and variant.sha256 == other.sha256
    ):
        rules_file = other.file
    shown = [_verified(recorded, rules_file, network, allow_mainnet, json)] if verify else []
    if round is not None:
        shown.append(_round(recorded, round, other, unseal))
    elif rules or not verify:
        shown.append(_totals(recorded, other, unseal, list_rounds=not json))
    if json:
        print_json({key: value for data, _ in shown for key, value in data.items()})
    else:
        console().print(*(part for _, parts in shown for part in parts), sep="\n")


def _verified(
    recorded: Replay, rules_file: Path | None, network: str | None, allow_mainnet: bool, json: bool
) -> _Shown:
    try:
        checked, nested, on_chain = recorded.verify(rules_file), list(map(str, verify_nested(recorded))), None
        if network:
            # py-near is slow to import.
            from society.runs.on_near import verify_on_chain

            on_chain = verify_on_chain(recorded, network, allow_mainnet)
    except BadEventError as error:
        if json:
            print_json({"verified": False, "bad_event": error.seq, "cause": error.cause})
        raise
    lines: list[RenderableType] = [
        verification_lines(checked),
        *(plain(f"Also verified: {each}") for each in nested),
    ]
    if on_chain is not None:
        lines.append(f"The chain agrees on {counted(on_chain, 'transaction')}")
    elif recorded.started().settings.chain:
        lines.append("The chain was not asked; --network does that")
    return {"verified": True, **asdict(checked), "societies": nested, "transactions_on_chain": on_chain}, lines


def _round(recorded: Replay, number: int, rules: RulesChoice | None, unseal: bool) -> _Shown:
    record = recorded.round_under(number, rules, unseal) if rules else recorded.round(number, unseal)
    note = [plain(f"Settled under {rules.label}. {ASSUMPTIONS}")] if rules else []
    return round_json(record), [round_story(record), *note]


def _totals(recorded: Replay, rules: RulesChoice | None, unseal: bool, list_rounds: bool) -> _Shown:
    summary = recorded.summary()
    if rules:
        other = recorded.under(rules)
        return {**asdict(summary), "counterfactual": asdict(other)}, [counterfactual_table(summary, other)]
    if list_rounds:
        for record in recorded.rounds(unseal):
            print(round_line(record, summary.tasks_planned))
    return asdict(summary), ["", closing_table(summary)]
