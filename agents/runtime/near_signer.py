"""An agent's own signatures for its calls on NEAR. The key never leaves its process."""

import asyncio
from collections.abc import Sequence

from agents.runtime.bus_client import BusClient
from chain.near.transactions import account_of, endorse, market_action
from protocols.calls import Call
from protocols.messages import Anchor, Prepare, Request
from protocols.signing import Key


class NearSigner:
    def __init__(self, bus: BusClient, key: Key, name: str, contract: str) -> None:
        self._bus = bus
        self._key = key
        self._account = account_of(name, contract)
        self._contract = contract
        # A key's transactions must reach the chain in the order of their nonces.
        self._turn = asyncio.Lock()

    async def request(self, request: Request, calls: Sequence[Call]) -> str:
        """Returns the broker's refusal, or nothing."""
        async with self._turn:
            prepared = await self._bus.ask(Prepare())
            if not prepared.anchor:
                return prepared.refusal
            block_hash = prepared.anchor.block_hash
            endorsements = tuple(
                endorse(self._key, self._account, self._contract, [market_action(call)], Anchor(nonce, block_hash))
                for nonce, call in enumerate(calls, prepared.anchor.nonce)
            )
            return (await self._bus.ask(request, endorsements)).refusal
