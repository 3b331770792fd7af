"""Reaching a market on NEAR from a user's choices: the network, the credentials and the contract."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, closing
from typing import TypeVar

from chain.loops import apart
from chain.near.contract import LEAST_PROTOCOL, Contract, MarketView
from chain.near.operator import NO_CODE, Operator
from chain.near.outbox import Outbox
from chain.near.rpc import Rpc, Status, key_text
from chain.near.transport import NodeError
from chain.near.wallet import Wallet
from dsl.inputs import InputError
from protocols.codec import MalformedError
from society.near.credentials import read_key
from society.near.settings import ARCHIVES, Near, rpc_address

T = TypeVar("T")

# Someone is waiting at the first contact, and a wrong address is likelier than an outage.
_FIRST_CONTACT_SECONDS = 3.0


def rpc_for(network: str, allow_mainnet: bool) -> Rpc:
    return Rpc(rpc_address(network, allow_mainnet), archive_address=ARCHIVES.get(network, ""))


def with_node(network: str, allow_mainnet: bool, work: Callable[[Rpc, str], Awaitable[T]]) -> T:
    """`work` is given the node and its chain's id."""
    return _with_status(network, allow_mainnet, lambda rpc, status: work(rpc, status.chain_id))


def with_operator(near: Near, work: Callable[[Operator, str], Awaitable[T]]) -> T:
    async def as_operator(rpc: Rpc, status: Status) -> T:
        chain_id = status.chain_id
        if status.protocol_version < LEAST_PROTOCOL:
            needed = f"the contract needs {LEAST_PROTOCOL} or later; use a newer sandbox or node"
            raise InputError(f"{chain_id} is at protocol {status.protocol_version}, and {needed}")
        key = read_key(near, chain_id)
        await rpc.block_seconds()
        for account in (near.account, near.market):
            if (access := await rpc.access_key(account, key.public)) and access["permission"] == "FullAccess":
                continue
            if await rpc.account(account):
                raise InputError(f"the credentials' key {key_text(key.public)} has no full access to {account}")
            if account == near.account:
                raise InputError(f"{near.account}: no such account on {chain_id}")
        with closing(Outbox()) as outbox:
            return await work(Operator(Wallet(rpc, near.account, key, outbox), near.market), chain_id)

    return _with_status(near.network, near.allow_mainnet, as_operator)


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


def _with_status(network: str, allow_mainnet: bool, work: Callable[[Rpc, Status], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with aclosing(rpc_for(network, allow_mainnet)) as rpc:
            status = await rpc.status(_FIRST_CONTACT_SECONDS)
            if status.chain_id == "mainnet" and not allow_mainnet:
                raise InputError("this node is on mainnet, where NEAR is real money; --allow-mainnet goes on")
            return await work(rpc, status)

    return apart(connected())
