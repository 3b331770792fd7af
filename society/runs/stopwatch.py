"""The launcher's times, split at the first round; and what is left of a time limit."""

import math
import time
from collections.abc import Iterable

from broker import events

# For seeing the agents off and writing the files, after the rounds have stopped.
_CLOSING_SECONDS = 6.0
_CLOSING_SHARE = 0.002
# Enough to load and make headway, against overrunning a short limit. Not measured.
_LEAST_RESUMED_SECONDS = 60.0


def wall_and_cpu_seconds() -> tuple[float, float]:
    return time.monotonic(), time.process_time()


class Stopwatch:
    def __init__(self, began: tuple[float, float]) -> None:
        self._began = began
        self._first_round: tuple[float, float] | None = None
        self._stops_at = math.inf

    def limit(self, settings: events.Settings, share_left: float, resumes: bool) -> None:
        """A run that resumes gets the part of its limit that goes with the tasks that are left."""
        if whole := settings.time_limit_seconds:
            seconds = max(whole * share_left, _LEAST_RESUMED_SECONDS) if resumes else whole
            closing = min(seconds / 3, _CLOSING_SECONDS + _CLOSING_SHARE * seconds)
            self._stops_at = self._began[0] + seconds - closing

    def seconds_left(self) -> float:
        return self._stops_at - time.monotonic()

    def note(self, durable: Iterable[events.Event]) -> None:
        if not self._first_round and any(
            isinstance(each, events.TaskOffered | events.AnswersOpened) for each in durable
        ):
            self._first_round = wall_and_cpu_seconds()

    def closing_event(self) -> events.RunClosed:
        (wall, cpu), began = wall_and_cpu_seconds(), self._began
        first_wall, first_cpu = self._first_round or (wall, cpu)
        return events.RunClosed(first_wall - began[0], first_cpu - began[1], wall - first_wall, cpu - first_cpu)
