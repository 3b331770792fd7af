"""A payout report: what each agent that named an asset earned, and a dry quote for that."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from msgspec import structs

from broker.reports.run_history import RunHistory
from chain.intents import ONE_CLICK, OneClick, Quote
from chain.near.costs import in_near
from protocols.messages import Payout
from protocols.run_folder import RunFolder
from protocols.storage import write_atomically

# A dry quote must name an account to refund, though nothing is ever sent.
_REFUND_TO = "intents.near"


@dataclass(frozen=True)
class Row:
    """It has a `quote`, or else an `error`."""

    agent: str
    asset: str
    address: str
    amount: str
    quote: dict[str, object] | None
    error: str | None

    def __str__(self) -> str:
        result = f"about {self.quote['amount_out_formatted']}" if self.quote else f"no quote ({self.error})"
        return f"{self.agent}{': ' * bool(self.agent)}{in_near(int(self.amount))} in {self.asset}: {result}"


def write_report(folder: RunFolder, history: RunHistory) -> Path:
    """It comes after the run has closed, so no quote can hold up a settlement."""
    rows = [asdict(row) for row in run_payouts(history)]
    write_atomically(folder.payouts, json.dumps({"version": 1, "payouts": rows}, indent=2).encode() + b"\n")
    return folder.payouts


def run_payouts(history: RunHistory) -> list[Row]:
    payouts, agents = history.payouts(), history.summary().agents
    return quoted([(agent.name, payouts[agent.name], agent.earned) for agent in agents if agent.name in payouts])


def quoted(wanted: Sequence[tuple[str, Payout, int]]) -> list[Row]:
    service = OneClick(
        os.environ.get("ONE_CLICK_URL") or ONE_CLICK, _REFUND_TO, os.environ.get("ONE_CLICK_TOKEN", "").strip()
    )
    rows = []
    for (agent, payout, amount), answer in zip(wanted, service.quotes([each[1:] for each in wanted]), strict=True):
        quote, error = (structs.asdict(answer), None) if isinstance(answer, Quote) else (None, answer)
        rows.append(Row(agent, payout.asset, payout.address, str(amount), quote, error))
    return rows
