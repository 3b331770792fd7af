"""Seconds in which this process was running, so that suspending the machine misses no deadline."""

from collections.abc import Callable

# A longer gap is taken for a suspension. A shorter one would slow the clock of a busy broker. Not measured.
_LONGEST_TICK_SECONDS = 1.0


class Clock:
    """`tick` must be called more than once a second."""

    def __init__(self, time: Callable[[], float]) -> None:
        self.now = 0.0
        self._time = time
        self._last: float | None = None

    def tick(self) -> float:
        """Returns the seconds that it moved on."""
        last, self._last = self._last, self._time()
        passed = 0.0 if last is None else min(self._last - last, _LONGEST_TICK_SECONDS)
        self.now += passed
        return passed
