"""The broker's end of the bus. It never waits for an agent: what one misses, it asks for again."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice

from broker.server.transport import Transport
from protocols.allowance import REQUESTS_AN_ANNOUNCEMENT, Allowance, weight
from protocols.messages import MAX_PARCEL_BYTES, Ack, Announcement, Bulletin, RoundSettled, RunOver
from protocols.signing import MAX_BULLETIN_BYTES, Key

# So many of the largest announcements still fit in a frame.
_MAX_PER_BULLETIN = MAX_BULLETIN_BYTES // (MAX_PARCEL_BYTES * 3 // 2)
# And so many bids and attempts of two large grids take the room of one such announcement.
_BIDS_AS_ONE = 150


class BusServer:
    """`settled` is the last round that was announced as settled."""

    def __init__(self, transport: Transport, key: Key, window: int) -> None:
        self.allowance = Allowance()
        self.settled = 0
        self._transport = transport
        self._key = key
        self._window = window
        self._backlog: deque[Announcement] = deque()
        self._announced = 0
        self._held: list[tuple[bytes, bytes]] = []

    async def receive(self, timeout_seconds: float) -> list[tuple[bytes, bytes]]:
        """The requests that have come within their senders' allowances, each as its route and its frame."""
        requests = await self._transport.receive(timeout_seconds)
        if self._transport.has_new_subscriber:
            # From this empty bulletin it learns that its subscription is live.
            self._transport.publish(self._bulletin(self._announced, ()))
        return [(route, frame) for route, frame in requests if self.allowance.take(route, weight(frame))]

    def announce(self, announcements: Sequence[Announcement]) -> None:
        start = 0
        while batch := _batch(islice(announcements, start, None)):
            start += len(batch)
            self._transport.publish(self._bulletin(self._announced, batch))
            self.remember(batch)

    def remember(self, announcements: Sequence[Announcement]) -> None:
        """An agent that has bid in a round may have missed the settling of a window of rounds before it."""
        self._backlog.extend(announcements)
        self._announced += len(announcements)
        self.allowance.grant(REQUESTS_AN_ANNOUNCEMENT * len(announcements))
        for news in announcements:
            self.settled = news.round if isinstance(news, RoundSettled) else self.settled
        while self._backlog and self._is_stale(self._backlog[0]):
            self._backlog.popleft()

    def catch_up(self, route: bytes, start: int) -> None:
        if (missed := min(self._announced - start, len(self._backlog))) > 0:
            skipped = len(self._backlog) - missed
            batch = _batch(islice(self._backlog, skipped, None))
            frame = self._bulletin(self._announced - missed, batch, more=missed > len(batch))
            self.allowance.take(route, weight(frame))
            self._transport.reply(route, frame)

    def reply(self, route: bytes, ack: Ack) -> None:
        self._transport.reply(route, self._key.frame(self._key.public, 0, ack))

    def hold(self, route: bytes, ack: Ack) -> None:
        """It is signed now, while the agents are busy, and sent by `release`."""
        self._held.append((route, self._key.frame(self._key.public, 0, ack)))

    def release(self) -> None:
        for route, frame in self._held:
            self._transport.reply(route, frame)
        self._held.clear()

    def _is_stale(self, news: Announcement) -> bool:
        return len(self._backlog) > 1 if isinstance(news, RunOver) else news.round < self.settled - self._window

    def _bulletin(self, start: int, batch: tuple[Announcement, ...], more: bool = False) -> bytes:
        bulletin = Bulletin(start, batch, self._announced - len(self._backlog), more)
        return self._key.frame(self._key.public, 0, bulletin)


def _batch(announcements: Iterable[Announcement]) -> tuple[Announcement, ...]:
    """As many from the start as fit in one bulletin."""
    batch, size = list[Announcement](), 0
    for news in announcements:
        results = news.results if isinstance(news, RoundSettled) else ()
        size += 1 + sum(len(result.bids) + 1 for result in results if result) // _BIDS_AS_ONE
        if batch and size > _MAX_PER_BULLETIN:
            break
        batch.append(news)
    return tuple(batch)
