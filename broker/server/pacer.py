"""Spreads a time limit over the tasks.

A round's budget is a ceiling, and a mind that is sure stops short of it. So the pacer learns how many seconds a
unit of budget really takes, and offers what would fill the time at that rate.
What the sure tasks leave, the unsure ones get.
"""

from collections.abc import Callable

from broker import events

# So that even the last task is looked at. These numbers were chosen by hand, and `tests/broker/test_pacer.py` holds
# what they must achieve.
_LEAST_WORK = 4_000
# Before any round has settled: every mind spends all that it is offered, on a slow machine.
_FIRST_SECONDS_A_UNIT = 1.5e-6
# A steady pace, against following a machine whose speed changes.
_MEMORY_ROUNDS = 40
# The oldest round may take this many fair shares of the time. After missed deadlines it gets fewer.
_MOST_PATIENCE = 10.0
# However short the time, agents have so long from a round's offer, and so long from when it is the oldest.
_LEAST_OPEN_SECONDS, _LEAST_DEADLINE_SECONDS = 0.25, 0.02


class Pacer:
    """`seconds_left` counts down to when the rounds must stop."""

    def __init__(self, started: events.RunStarted, seconds_left: Callable[[], float]) -> None:
        self.seconds_left = seconds_left
        self._settings = started.settings
        self._tasks = len(started.tasks)
        self._unsettled = self._tasks
        self._offers: dict[int, int] = {}
        self._seconds = self._work = 0.0
        self._left_at_last_settling = 0.0
        self._patience = _MOST_PATIENCE
        self._left_at_offers: dict[int, float] = {}
        # What a round that misses its deadline takes beyond that, to close, reveal and settle.
        self._closing_seconds = 0.0
        self._left_at_miss: float | None = None

    def offer(self, number: int) -> int:
        """The round's budget. Time is kept back for a window of rounds that all spend more than usual."""
        self._unsettled = min(self._unsettled, self._tasks - number + self._settings.window)
        fair_share = self.seconds_left() / (self._unsettled + self._settings.window + 1)
        if not self._work:
            self._seconds, self._work = fair_share, fair_share / _FIRST_SECONDS_A_UNIT
            self._left_at_last_settling = self.seconds_left()
        affordable = round(fair_share * self._work / self._seconds) if fair_share > 0 else 0
        self._offers[number] = min(self._settings.work, max(_LEAST_WORK, affordable))
        self._left_at_offers[number] = self.seconds_left()
        return self._offers[number]

    @property
    def deadline_seconds(self) -> float:
        """For the oldest round. If every round that is left took so long, the last would still settle in time."""
        left = self._left_at_last_settling or self.seconds_left()
        share = left * min(0.8, self._patience / (self._unsettled + 1))
        open_seconds = next(iter(self._left_at_offers.values()), left) - left
        return max(_LEAST_DEADLINE_SECONDS, _LEAST_OPEN_SECONDS - open_seconds, share - self._closing_seconds)

    def note(self, event: events.Event) -> None:
        if isinstance(event, events.DeadlineMissed):
            self._patience = max(0.8, self._patience / 3)
            self._left_at_miss = self._left_at_miss or self.seconds_left()
        elif isinstance(event, events.AnswersOpened):
            self._left_at_offers.pop(event.round, None)
            if self._left_at_miss:
                self._closing_seconds += (self._left_at_miss - self.seconds_left() - self._closing_seconds) / 4
                self._left_at_miss = None
            self._unsettled = self._tasks - event.round
            self._patience = min(_MOST_PATIENCE, self._patience * 1.2)
            if work := self._offers.pop(event.round, 0):
                kept, left = 1 - 1 / _MEMORY_ROUNDS, self.seconds_left()
                self._seconds = kept * self._seconds + self._left_at_last_settling - left
                self._work, self._left_at_last_settling = kept * self._work + work, left
