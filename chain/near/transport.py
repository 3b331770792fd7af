"""Requests to one NEAR node, through py-near: no faster than the node allows, and again after a passing fault.

py-near's own helpers lose errors, sign again on doubt and look a transaction up under the wrong account, so
only its transport is used.
"""

import asyncio
import json
import logging
import math
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from loguru import logger
from py_near.providers import JsonProvider

from chain.ledger import ChainError

# Long waits are logged here at level INFO.
WAITS = logging.getLogger("chain.near")
# Public nodes do not publish their limits. This is a guess at what any of them allows.
REQUESTS_A_SECOND = 5
# Requests that left a second apart may arrive closer together, so a second is taken to be this long.
THROTTLE_SECONDS = 1.15
# These trade outlasting a node's outage against a quick error and a light load on it. They have met no real node.
PATIENCE_SECONDS = 120.0
_REQUEST_SECONDS = 30
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 5.0
# A wait is told of once it is this long, and then no more often than this.
_LONG_WAIT_SECONDS, _REMINDER_SECONDS = 3.0, 30.0
_TOO_MANY_REQUESTS = "HTTP status: 429"
_NO_REPLY = "no JSON-RPC reply"
# Any other error that nearcore names would come again. UNKNOWN_BLOCK may be from a node that lags behind another.
_PASSING_ERRORS = (
    _NO_REPLY,
    "DOES_NOT_TRACK_SHARD",
    "INTERNAL_ERROR",
    "NO_SYNCED_BLOCKS",
    "NOT_SYNCED_YET",
    "REQUEST_ROUTED",
    "TIMEOUT_ERROR",
    "UNAVAILABLE_SHARD",
    "UNKNOWN_BLOCK",
)
_PASSING_REJECTIONS = ("ShardCongested", "ShardStuck")

logger.disable("py_near")


class NodeError(ChainError):
    """A request that the node turned down, or did not answer. `info` is what it says about the cause."""

    def __init__(self, name: str, detail: object = None, info: object = None) -> None:
        super().__init__(f"the node answered {name}: {json.dumps(detail)[:500]}")
        self.name = name
        self.detail = detail
        self.info = info

    @property
    def may_pass(self) -> bool:
        is_congested = any(word in str(self.detail) for word in _PASSING_REJECTIONS)
        return self.name.startswith("HTTP") or self.name in _PASSING_ERRORS or is_congested


@dataclass
class Throttle:
    requests_a_second: int = REQUESTS_A_SECOND
    _held_until: float = 0.0
    _sent: deque[float] = field(default_factory=deque)

    async def take_turn(self) -> None:
        while (seconds := self._free_at() - time.monotonic()) > 0:
            await asyncio.sleep(seconds)
        self._sent.append(time.monotonic())

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, time.monotonic() + seconds)

    def _free_at(self) -> float:
        while len(self._sent) > self.requests_a_second:
            self._sent.popleft()
        is_full = len(self._sent) == self.requests_a_second
        return max(self._held_until, self._sent[0] + THROTTLE_SECONDS if is_full else 0)


@cache
def _throttle_of(address: str) -> Throttle:
    """A node counts all of a process's requests together."""
    return Throttle()


class Reminder:
    """Tells of a kind of wait, but not of each of many that overlap."""

    def __init__(self) -> None:
        self._told_at = -math.inf

    def tell(self, line: str, wait_seconds: float) -> None:
        if wait_seconds >= _LONG_WAIT_SECONDS and time.monotonic() >= self._told_at + _REMINDER_SECONDS:
            self._told_at = time.monotonic()
            WAITS.info(line)


class Transport:
    """For one event loop. The address may hold a secret, so no error names it."""

    def __init__(self, address: str, patience_seconds: float) -> None:
        self.throttle = _throttle_of(address)
        self.patience_seconds = patience_seconds
        self._provider = JsonProvider(address, allow_broadcast=False, timeout=_REQUEST_SECONDS)
        self._is_started = False
        self._queue = asyncio.Lock()
        self._reminder = Reminder()

    async def aclose(self) -> None:
        if self._is_started:
            await self._provider.shutdown()

    async def call(
        self, method: str, params: object, lasting: Collection[str] = (), patience_seconds: float | None = None
    ) -> dict[str, Any]:
        """The errors named as `lasting` are not tried again. A node that is only busy always gets full patience."""
        pause, began = _FIRST_PAUSE_SECONDS, None
        while True:
            async with self._queue:
                await self.throttle.take_turn()
            self._is_started, began = True, began or time.monotonic()
            reply = await self._provider.call_rpc_request(method, params)
            if isinstance(reply, dict) and isinstance(result := reply.get("result"), dict):
                return result
            if not (error := _error(reply)).may_pass or error.name in lasting:
                raise error
            patience, waited = patience_seconds or self.patience_seconds, time.monotonic() - began
            if error.name == _TOO_MANY_REQUESTS:
                # Every request waits, or the others would keep the limit exceeded.
                patience, pause = self.patience_seconds, max(pause, THROTTLE_SECONDS)
                self.throttle.hold(pause)
            if waited + pause > patience:
                raise ChainError(f"the NEAR node failed at {method} for {patience:g} s: {error.name}")
            left = f"Trying for {patience - waited:.0f} s more"
            self._reminder.tell(f"Waiting for the NEAR node, which fails at {method}: {error.name}. {left}", waited)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _error(reply: object) -> NodeError:
    match reply:
        case {"error": {"cause": {"name": "RPC_ERROR", "message": status}, "data": body}}:
            # This is py-near's wrapping of any HTTP status but 200. The node's own error is inside.
            with suppress(ValueError):
                if "429" not in status and (inner := _error(json.loads(body))).name != _NO_REPLY:
                    return inner
            return NodeError(f"HTTP {status.lower()}")
        case {"error": {"cause": {"name": str(name)} as cause} as error}:
            return NodeError(name, error.get("data", ""), cause.get("info"))
    return NodeError(_NO_REPLY)
