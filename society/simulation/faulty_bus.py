"""A bus that loses, repeats, delays and so reorders frames."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import Generic, TypeVar

T = TypeVar("T")

# A long delay outlasts an agent's wait before it sends a frame again.
_USUAL_DELAY_SECONDS = 0.01
_LONG_DELAY_SECONDS = 3.0


@dataclass(frozen=True)
class FaultRates:
    """The chance of each fault, for each frame."""

    loss: float = 0.0
    repeat: float = 0.0
    delay: float = 0.0


class _Inbox(Generic[T]):
    def __init__(self) -> None:
        self._items: list[T] = []
        self._filled = asyncio.Event()

    def put(self, item: T) -> None:
        self._items.append(item)
        self._filled.set()

    async def take(self, timeout_seconds: float | None) -> list[T]:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_seconds):
                await self._filled.wait()
        self._filled.clear()
        taken, self._items = self._items, []
        return taken


@dataclass
class Network:
    """`tap` sees each frame as it is sent, with its agent's route, and may raise. Routes in `cut` carry nothing."""

    rng: Random
    rates: FaultRates
    tap: Callable[[bytes, bytes], None]
    cut: set[bytes] = field(default_factory=set)
    agents: dict[bytes, _Inbox[bytes]] = field(default_factory=dict)
    broker: _Inbox[tuple[bytes, bytes]] = field(default_factory=_Inbox)

    def carry(self, route: bytes, arrive: Callable[[], None]) -> None:
        rng, rates = self.rng, self.rates
        for _ in range(1 + (rng.random() < rates.repeat)):
            if route not in self.cut and rng.random() >= rates.loss:
                longest = _LONG_DELAY_SECONDS if rng.random() < rates.delay else _USUAL_DELAY_SECONDS
                asyncio.get_running_loop().call_later(rng.random() * longest, arrive)


class SimulatedTransport:
    has_new_subscriber = False

    def __init__(self, network: Network) -> None:
        self._network = network

    def open(self) -> tuple[str, str]:
        self._network.broker = _Inbox()
        return "", ""

    async def receive(self, timeout_seconds: float) -> list[tuple[bytes, bytes]]:
        return await self._network.broker.take(timeout_seconds)

    def reply(self, route: bytes, frame: bytes) -> None:
        self._network.tap(route, frame)
        self._send(route, frame)

    def publish(self, frame: bytes) -> None:
        self._network.tap(b"", frame)
        for route in self._network.agents:
            self._send(route, frame)

    def close(self) -> None:
        pass

    def _send(self, route: bytes, frame: bytes) -> None:
        """A frame that is on its way may reach an agent's next process."""
        self._network.carry(route, lambda: self._network.agents[route].put(frame))


class SimulatedLink:
    """One process's. Once it is dead, nothing more leaves it."""

    def __init__(self, network: Network, route: bytes) -> None:
        self.is_dead = False
        self._network = network
        self._route = route
        self._inbox = network.agents[route] = _Inbox()

    async def receive(self) -> list[bytes]:
        return await self._inbox.take(None)

    def send(self, frame: bytes) -> None:
        if not self.is_dead:
            self._network.tap(self._route, frame)
            self._network.carry(self._route, lambda: self._network.broker.put((self._route, frame)))
