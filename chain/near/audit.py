"""Checking a journal's transaction against what the chain recorded."""

from base64 import b64encode
from contextlib import suppress

from msgspec import structs

from chain.ledger import Receipt, Transaction
from chain.near.contract import Contract
from chain.near.rpc import RejectedError, key_text
from chain.near.transactions import account_of
from protocols.codec import to_json
from protocols.outcomes import require


async def audit(contract: Contract, transaction: Transaction, receipt: Receipt) -> None:
    """Raises `RefusalError` where the two differ."""
    signer, execution = account_of(transaction.caller, contract.id), None
    with suppress(RejectedError):
        execution = await contract.rpc.look_up(receipt.hash, signer)
    if not execution:
        require(receipt.void, f"the node does not know transaction {receipt.hash}; old ones need an archival node")
        return
    sent, call = execution.transaction, transaction.call
    require((sent["signer_id"], sent["receiver_id"]) == (signer, contract.id), "on the chain it has other parties")
    made = [(each["method_name"], each["args"]) for action in sent["actions"] for each in _function_calls(action)]
    require(made == [(call.tag, b64encode(to_json(call).encode()).decode())], "on the chain it makes another call")
    if transaction.endorsement:
        require(sent["public_key"] == key_text(transaction.endorsement.key), "on the chain it has another key")
    # The fees of refunds may be told only later.
    recorded = structs.replace(await contract.receipt(execution), fee=receipt.fee)
    require(recorded == receipt, "on the chain it has another height or result")


def _function_calls(action: str | dict[str, dict[str, str]]) -> list[dict[str, str]]:
    return [action["FunctionCall"]] if isinstance(action, dict) and "FunctionCall" in action else []
