"""The chain as nearcore's JSON-RPC shows it. Roots, proofs and validators' signatures are zeros."""

import hashlib
from base64 import b64encode
from datetime import UTC, datetime
from typing import Any

from base58 import b58encode

from chain.devnet.blocks import Blocks, Trace, receipt_ids
from chain.devnet.borsh import AccessKey, Action, digest
from chain.devnet.runtime import GAS_PRICE, Account, Outcome

Json = dict[str, Any]

VALIDATOR = "test.near"
_ZERO_HASH = "1" * 32
_ROOTS = (
    "block_merkle_root challenges_root chunk_headers_root chunk_receipts_root chunk_tx_root epoch_id next_bp_hash "
    "next_epoch_id outcome_root prev_state_root random_value"
)


def status_view(blocks: Blocks, protocol_version: int) -> Json:
    sync_info: Json = {"latest_state_root": _ZERO_HASH, "syncing": False}
    for end, height in (("earliest", blocks.earliest_height), ("latest", blocks.height)):
        time = datetime.fromtimestamp(blocks.nanoseconds_at(height) / 1e9, UTC)
        sync_info |= {
            f"{end}_block_hash": blocks.hash_of(height),
            f"{end}_block_height": height,
            f"{end}_block_time": f"{time:%Y-%m-%dT%H:%M:%S.%fZ}",
        }
    return {
        "chain_id": blocks.chain_id,
        "genesis_hash": blocks.hash_of(0),
        "protocol_version": protocol_version,
        "latest_protocol_version": protocol_version,
        "node_public_key": f"ed25519:{_ZERO_HASH}",
        "sync_info": sync_info,
        "uptime_sec": int(blocks.height * blocks.pace.block_seconds),
        "validators": [{"account_id": VALIDATOR}],
        "version": {"version": "arc-society's simulation", "build": "", "commit": ""},
    }


def block_view(blocks: Blocks, height: int, protocol_version: int) -> Json:
    previous, nanoseconds = blocks.previous(height), blocks.nanoseconds_at(height)
    header = {
        **dict.fromkeys(_ROOTS.split(), _ZERO_HASH),
        "height": height,
        "hash": blocks.hash_of(height),
        "prev_hash": blocks.hash_of(previous),
        "last_ds_final_block": blocks.hash_of(previous),
        "last_final_block": blocks.hash_of(blocks.previous(previous)),
        "timestamp": nanoseconds,
        "timestamp_nanosec": str(nanoseconds),
        "gas_price": str(GAS_PRICE),
        "total_supply": str(sum(account.amount for account in blocks.runtime.accounts.values())),
        "latest_protocol_version": protocol_version,
        "signature": _signature(bytes(64)),
        "chunks_included": 0,
        **{name: [] for name in ("approvals", "challenges_result", "chunk_mask", "validator_proposals")},
    }
    return {"author": VALIDATOR, "chunks": [], "header": header}


def account_view(account: Account) -> Json:
    code_hash = digest(account.code) if account.code else _ZERO_HASH
    held = {"amount": str(account.amount), "locked": "0", "storage_usage": account.usage, "storage_paid_at": 0}
    return held | {"code_hash": code_hash}


def key_view(key: AccessKey) -> Json:
    allowance = None if key.allowance is None else str(key.allowance)
    limits = {"allowance": allowance, "receiver_id": key.receiver_id, "method_names": list(key.method_names)}
    return {"nonce": key.nonce, "permission": "FullAccess" if key.receiver_id is None else {"FunctionCall": limits}}


def progress(blocks: Blocks, trace: Trace) -> str:
    """nearcore's `TxExecutionStatus`."""
    is_included_final = trace.height <= blocks.final_height
    if not trace.is_executed:
        return "INCLUDED_FINAL" if is_included_final else "INCLUDED"
    if not trace.waiting and trace.steps[-1].height <= blocks.final_height:
        return "FINAL"
    return "EXECUTED" if is_included_final else "EXECUTED_OPTIMISTIC"


def trace_view(blocks: Blocks, trace: Trace) -> Json:
    def outcome_view(name: str, height: int, executor: str, outcome: Outcome, children: int) -> Json:
        shown = {
            "executor_id": executor,
            "status": outcome.status,
            "logs": outcome.logs,
            "gas_burnt": outcome.gas,
            "tokens_burnt": str(outcome.gas * GAS_PRICE),
            "receipt_ids": receipt_ids(name, children),
            "metadata": {"version": 1, "gas_profile": None},
        }
        return {"id": name, "block_hash": blocks.hash_of(height), "proof": [], "outcome": shown}

    sent = trace.transaction
    converted = Outcome({"SuccessReceiptId": receipt_ids(sent.hash, 1)[0]}, [], 0, [])
    return {
        "final_execution_status": progress(blocks, trace),
        "status": trace.steps[0].outcome.status if trace.is_executed else "Started",
        "transaction": {
            **{name: getattr(sent, name) for name in ("signer_id", "public_key", "nonce", "receiver_id", "hash")},
            "actions": list(map(_action_view, sent.actions)),
            "signature": _signature(sent.signature),
        },
        "transaction_outcome": outcome_view(sent.hash, trace.height, sent.signer_id, converted, 1),
        "receipts_outcome": [
            outcome_view(step.id, step.height, step.receipt.receiver, step.outcome, len(step.outcome.receipts))
            for step in trace.steps
        ],
    }


def _action_view(action: Action) -> Json | str:
    kind, fields = action
    shown = dict(fields)
    if "args" in fields:
        shown["args"] = b64encode(fields["args"]).decode()
    if "code" in fields:
        shown["code"] = b64encode(hashlib.sha256(fields["code"]).digest()).decode()
    if "deposit" in fields:
        shown["deposit"] = str(fields["deposit"])
    if "access_key" in fields:
        shown["access_key"] = key_view(fields["access_key"])
    return {kind: shown} if fields else kind


def _signature(signature: bytes) -> str:
    return f"ed25519:{b58encode(signature).decode()}"
