"""Reaching a market on NEAR from a user's choices: the network, the credentials and the contract."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from typing import TypeVar

from base58 import b58decode
from msgspec import Struct

from chain.loops import apart
from chain.near.contract import Contract, MarketView
from chain.near.operator import NO_CODE, Operator
from chain.near.rpc import NodeError, Rpc, key_text
from chain.near.wallet import Wallet
from dsl.inputs import InputError, checked, inside, read_json
from protocols.codec import MalformedError
from protocols.signing import Key
from society.near.settings import Near, rpc_address

T = TypeVar("T")

# Someone is waiting at the first contact, and a wrong address is likelier than an outage.
_FIRST_CONTACT_SECONDS = 3.0


class _Credentials(Struct):
    """near-cli writes the first key, and a sandbox's `validator_key.json` the second."""

    private_key: str = ""
    secret_key: str = ""


def with_node(network: str, allow_mainnet: bool, work: Callable[[Rpc, str], Awaitable[T]]) -> T:
    """`work` is given the node and its chain's id."""

    async def connected() -> T:
        async with aclosing(Rpc(rpc_address(network, allow_mainnet))) as rpc:
            patience, rpc.patience_seconds = rpc.patience_seconds, _FIRST_CONTACT_SECONDS
            chain_id, rpc.patience_seconds = (await rpc.head()).chain_id, patience
            if chain_id == "mainnet" and not allow_mainnet:
                raise InputError("this node is on mainnet, where NEAR is real money; --allow-mainnet goes on")
            return await work(rpc, chain_id)

    return apart(connected())


def with_operator(near: Near, work: Callable[[Operator, str], Awaitable[T]]) -> T:
    async def as_operator(rpc: Rpc, chain_id: str) -> T:
        key = read_key(near, chain_id)
        if not await rpc.account(near.account):
            raise InputError(f"{near.account}: no such account on {chain_id}")
        for account in (near.account, near.market):
            if await rpc.account(account) and (await rpc.keys(account)).get(key_text(key.public)) != "FullAccess":
                raise InputError(f"the credentials' key {key_text(key.public)} has no full access to {account}")
        return await work(Operator(Wallet(rpc, near.account, key), near.market), chain_id)

    return with_node(near.network, near.allow_mainnet, as_operator)


async def has_code(contract: Contract) -> bool:
    account = await contract.rpc.account(contract.id)
    return account is not None and account["code_hash"] != NO_CODE


async def deployed(contract: Contract) -> MarketView:
    if not await has_code(contract):
        raise InputError(f"{contract.id}: no market is there; society chain deploy makes one")
    try:
        return await contract.market()
    except (NodeError, MalformedError):
        raise InputError(f"{contract.id}: its contract is not a market that this version can use") from None


def read_key(near: Near, chain_id: str) -> Key:
    path = Path(near.credentials or Path.home() / ".near-credentials" / chain_id / f"{near.account}.json")
    with inside(path):
        if not path.exists():
            raise InputError("no such file; name near-cli's key file with --credentials")
        credentials = checked(read_json(path), _Credentials)
        curve, _, text = (credentials.private_key or credentials.secret_key).strip().partition(":")
        try:
            secret = b58decode(text)
        except ValueError:
            secret = b""
        if curve != "ed25519" or len(secret) not in (32, 64):
            raise InputError("it has no private_key that is ed25519: and then 32 or 64 bytes in base58")
        return Key(secret[:32])
