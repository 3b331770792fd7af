"""Which NEAR network and market a user means. Nothing here connects to one."""

import re
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from chain.market import MAX_BOUNTY, MIN_BOUNTY
from chain.near.costs import NEAR
from chain.near.transactions import is_account_id, name_problem
from dsl.inputs import InputError, brief
from protocols.values import BROKER_NAME

SANDBOX_PORT = 3030
NETWORKS = {
    "mainnet": "https://rpc.mainnet.fastnear.com",
    "testnet": "https://test.rpc.fastnear.com",
    **dict.fromkeys(("sandbox", "devnet"), f"http://127.0.0.1:{SANDBOX_PORT}"),
}
# These allow fewer requests, so they are asked only for what the others have pruned.
ARCHIVES = {
    "mainnet": "https://archival-rpc.mainnet.fastnear.com",
    "testnet": "https://archival-rpc.testnet.fastnear.com",
}


@dataclass(frozen=True)
class Near:
    """`network` is a name or an RPC address. `account` pays, and the market is its sub-account."""

    network: str
    account: str
    credentials: str | Path | None = None
    contract: str | None = None
    allow_mainnet: bool = False

    def __post_init__(self) -> None:
        rpc_address(self.network, self.allow_mainnet)
        for account in (self.account, self.market):
            check_account(account)
        if self.market.partition(".")[2] != self.account:
            raise InputError(f"the contract is a direct sub-account of {self.account}, not {self.market}")
        if name_problem(BROKER_NAME, self.market):
            raise InputError(f"{self.market} is too long to have sub-accounts; an id has at most 64 characters")

    @property
    def market(self) -> str:
        return self.contract or default_market(self.account)


def default_market(account: str) -> str:
    return f"market.{account}"


def check_account(account: str) -> None:
    if not is_account_id(account):
        raise InputError(f"{brief(account)} is no NEAR account: 2 to 64 of a-z and 0-9, with single . - _ between")


def rpc_address(network: str, allow_mainnet: bool) -> str:
    address = NETWORKS.get(network, network)
    if address in (NETWORKS["mainnet"], ARCHIVES["mainnet"]) and not allow_mainnet:
        raise InputError("on mainnet, NEAR is real money; --allow-mainnet goes on")
    if not re.match(r"https?://\S+\Z", address):
        raise InputError(f"the network is {', '.join(NETWORKS)}, or an RPC address that starts with http(s)://")
    return address


def yocto(amount: str | int) -> int:
    """A whole number is in the ledger's units, which on NEAR are yocto."""
    text = str(amount).strip()
    if re.fullmatch(r"[0-9]{1,39}", text):
        return int(text)
    if match := re.fullmatch(r"([0-9]{1,12}(\.[0-9]{1,24})?) ?NEAR", text, re.IGNORECASE):
        numerator, denominator = Decimal(match[1]).as_integer_ratio()
        return numerator * NEAR // denominator
    raise InputError(f'an amount is a whole number of units (yocto), or like "0.01 NEAR"; not {brief(amount)}')


def checked_bounty(amount: str | int) -> int:
    if not MIN_BOUNTY <= (bounty := yocto(amount)) <= MAX_BOUNTY:
        raise InputError(
            f'the bounty is from {MIN_BOUNTY} to 10^30 units, or like "0.01 NEAR"; not {brief(amount)}'
        )
    return bounty
