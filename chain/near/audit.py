"""Checking a journal's transactions against what the chain recorded."""

from base64 import b64encode
from contextlib import suppress
from typing import Any

from msgspec import structs

from chain.ledger import Receipt, Transaction
from chain.near.contract import Contract, receipt_of
from chain.near.rpc import Execution, RejectedError, key_text
from chain.near.transactions import Signed, account_of, market_action
from protocols.codec import to_json
from protocols.outcomes import require

# A run does not wait for finality at each call, and a fork may move a call to a block close by.
_FORK_BLOCKS = 3


class Audit:
    """`hashes` are those of the transactions that it has checked."""

    def __init__(self, contract: Contract, may_fork: bool) -> None:
        self.hashes = set[str]()
        self._contract = contract
        self._leeway_blocks = _FORK_BLOCKS * may_fork
        # Each caller's last transaction, and how many of its calls the journal has had.
        self._last: dict[str, tuple[Execution, int]] = {}

    async def check(self, transaction: Transaction, receipt: Receipt) -> None:
        """Raises `RefusalError` where the two differ."""
        market, call = self._contract.id, transaction.call
        signer = account_of(transaction.caller, market)
        if not (execution := await self._execution(signer, receipt)):
            require(receipt.void, f"the node does not know transaction {receipt.hash}")
            return
        sent = execution.transaction
        require((sent["signer_id"], sent["receiver_id"]) == (signer, market), "on the chain it has other parties")
        made = [_function_call(action) for action in sent["actions"][receipt.place :][:1]]
        require(
            made == [(call.tag, b64encode(to_json(call).encode()).decode())], "on the chain it makes another call"
        )
        if endorsement := transaction.endorsement:
            has_own_key = sent["public_key"] == key_text(endorsement.key)
            require(has_own_key != receipt.resigned, "on the chain it has another key")
            is_asked_for = Signed.of(signer, market, [market_action(call)], endorsement).is_genuine
            require(is_asked_for, "the agent's signature is not of this call")
        recorded = receipt_of(execution, receipt.place)
        is_close = receipt.inferred or abs(recorded.height - receipt.height) <= self._leeway_blocks
        # The fees of refunds may be told only later.
        unchecked = {name: getattr(receipt, name) for name in ("height", "fee", "resigned", "inferred")}
        is_same = structs.replace(recorded, **unchecked) == receipt
        require(is_close and is_same, "on the chain it has another height or result")

    async def _execution(self, signer: str, receipt: Receipt) -> Execution | None:
        """A transaction's calls are in the journal in their order, each once, and none is left out."""
        execution, seen = self._last.pop(signer, (None, 0))
        if execution and seen < len(execution.transaction["actions"]):
            require((receipt.hash, receipt.place) == (execution.hash, seen), "a call on the chain is left out")
        else:
            require(receipt.hash not in self.hashes, "an earlier event has the same transaction")
            require(not receipt.place, "a call on the chain is left out")
            execution = None
            with suppress(RejectedError):
                execution = await self._contract.rpc.look_up(receipt.hash, signer, final=True)
        self.hashes.add(receipt.hash)
        if execution:
            self._last[signer] = execution, receipt.place + 1
        return execution


def _function_call(action: str | dict[str, Any]) -> tuple[str, str] | None:
    match action:
        case {"FunctionCall": {"method_name": method, "args": arguments}}:
            return method, arguments
    return None
