"""The calls that a broker has in flight on a chain, while it goes on hearing its agents."""

import asyncio
from collections.abc import Sequence

from broker import events
from broker.machine.instructions import LedgerCall
from broker.server.requester import Requester


class ChainCalls:
    def __init__(self, requester: Requester) -> None:
        self._requester = requester
        self._tasks: dict[LedgerCall, asyncio.Task[events.Event]] = {}

    async def follow(self, pending: Sequence[LedgerCall]) -> None:
        """Starts the new ones in order, and drops those that are no longer wanted."""
        earlier = self._tasks
        self._tasks = {
            call: earlier.pop(call) if call in earlier else asyncio.create_task(self._requester.carry_out(call))
            for call in dict.fromkeys(pending)
        }
        for task in earlier.values():
            task.cancel()
        # The ledger must know of an agent's nonces before that agent is acknowledged.
        await asyncio.sleep(0)

    def take_answers(self) -> list[events.Event]:
        """Of the calls that have ended, in the order of their making. Raises what one of them raised."""
        ended = [call for call, task in self._tasks.items() if task.done()]
        return [self._tasks.pop(call).result() for call in ended]

    async def aclose(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
