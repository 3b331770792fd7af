"""The deployed contract, as anyone may read it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from chain.ledger import Receipt
from chain.near.rpc import Execution, Rpc
from protocols.calls import PostTask
from protocols.codec import from_json
from protocols.outcomes import Outcome
from protocols.values import Amount, Record, clip

T = TypeVar("T")

WASM = Path(__file__).with_name("market.wasm")
# The first with wasm's bulk memory, which the contract uses.
LEAST_PROTOCOL = 84
_PAGE = 20
_EVENT = "EVENT_JSON:"
_REFUSED = "Smart contract panicked: refused: "


class _EventData(Record, frozen=True):
    outcome: Outcome | None = None


class _Event(Record, frozen=True):
    data: tuple[_EventData]


class MarketView(Record, frozen=True):
    version: Literal[1]
    rules: str
    accounts: int
    lots: int
    next_lot: int
    treasury: Amount
    deposited: Amount
    withdrawn: Amount


class AgentView(Record, frozen=True):
    reputation: int
    max_stake: Amount


class StorageView(Record, frozen=True):
    total: Amount
    available: Amount


class AccountView(Record, frozen=True):
    name: str
    balance: Amount
    agent: AgentView | None
    storage: StorageView


class SeatView(Record, frozen=True):
    agent: str
    bid: dict[str, Any] | None


class LotView(Record, frozen=True):
    requester: str
    terms: PostTask
    stake: Amount
    seats: tuple[SeatView, ...]
    closed_at: int | None

    @property
    def bids(self) -> int:
        return sum(seat.bid is not None for seat in self.seats)


@dataclass(frozen=True)
class Contract:
    rpc: Rpc
    id: str

    async def market(self) -> MarketView:
        return from_json(await self.rpc.view(self.id, "get_market"), MarketView)

    async def account(self, name: str) -> AccountView | None:
        kind = cast(type[AccountView | None], AccountView | None)
        return from_json(await self.rpc.view(self.id, "get_account", name=name), kind)

    async def accounts(self) -> list[AccountView]:
        return [account async for account in self._pages("get_accounts", list[AccountView])]

    async def lots(self) -> list[LotView]:
        return [lot async for lot in self._pages("get_lots", list[LotView])]

    async def _pages(self, method: str, kind: type[list[T]]) -> AsyncIterator[T]:
        for start in count(0, _PAGE):
            page = from_json(await self.rpc.view(self.id, method, from_index=start, limit=_PAGE), kind)
            for item in page:
                yield item
            if len(page) < _PAGE:
                return


def receipt_of(execution: Execution, place: int) -> Receipt:
    """A transaction returns only its last call's value, so each outcome is read from its call's event."""
    failure = execution.failure
    events = [log.removeprefix(_EVENT) for log in execution.logs if log.startswith(_EVENT)]
    outcome = None if failure or place >= len(events) else from_json(events[place], _Event).data[0].outcome
    is_void, refusal = bool(failure) and not failure.startswith(_REFUSED), clip(failure.removeprefix(_REFUSED))
    fee = Amount(0 if place else execution.fee)
    return Receipt(execution.height, outcome, refusal, execution.hash, fee, is_void, place)
