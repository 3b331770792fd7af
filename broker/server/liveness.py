"""Who has been heard from, and how long the oldest round has waited."""

import math
from collections.abc import Iterable

from broker import events

# How long a dead agent holds the rounds up, against taking a slow one for dead. Like the times below, it was not
# measured.
SILENCE_SECONDS = 10.0
MIN_REVEAL_SECONDS = 10.0
# When a run resumes, an attached agent has this long to come back before it loses its seats.
RETURN_SECONDS = 30.0
# Reloading solvers hold one deadline for so long at most. It is what a member may take to load at first.
RELOAD_SECONDS = 300.0
# An agent says so every second, and one frame may be lost.
_RELOADING_LASTS_SECONDS = 2.5


class Liveness:
    """Times are the broker's clock. `expect` and `give_up_on` may be called from any thread."""

    def __init__(self) -> None:
        self._silent_from: dict[str, float] = {}
        self._expected: set[str] = set()
        self._last_polls: dict[str, int] = {}
        self._waiting: tuple[events.DeadlineMissed | None, float] = (None, 0.0)
        self._reloading_until: dict[str, float] = {}
        self._counted_from = 0.0

    def resume(self, present: Iterable[str], members: Iterable[str]) -> None:
        self._silent_from = dict.fromkeys(present, RETURN_SECONDS)
        self._expected = set(members)

    def expect(self, agent: str) -> None:
        """It is being started again. It keeps its seats, and no deadline runs until it is back."""
        self._expected.add(agent)

    def give_up_on(self, agent: str) -> None:
        self._silent_from[agent] = -math.inf
        self._expected.discard(agent)

    def hear(self, agent: str, now: float, joins: bool) -> None:
        if joins:
            self._expected.discard(agent)
            self._last_polls.pop(agent, None)
        if joins or self._silent_from[agent] > -math.inf:
            self._silent_from[agent] = now + SILENCE_SECONDS

    def is_new_poll(self, agent: str, number: int) -> bool:
        """A replayed poll is no sign of life."""
        last = self._last_polls.get(agent, -1)
        self._last_polls[agent] = max(last, number)
        return number > last

    def hear_of_reloading(self, agent: str, is_reloading: bool, now: float) -> None:
        self._reloading_until[agent] = now + _RELOADING_LASTS_SECONDS * is_reloading

    def is_silent(self, agent: str, now: float) -> bool:
        return now >= self._silent_from.get(agent, math.inf) and agent not in self._expected

    def is_expected(self, agent: str) -> bool:
        return agent in self._expected

    def has_missed(
        self, deadline: events.DeadlineMissed | None, seconds: float, paced_seconds: float, now: float
    ) -> bool:
        """Must be asked often, since a wait begins when it is first asked about.

        The run's `seconds` count from when the last solver had reloaded. A time limit's `paced_seconds` do not.
        """
        if deadline != self._waiting[0] or self._expected:
            self._waiting, self._counted_from = (deadline, now), now
        waited = now - self._waiting[1]
        self._reloading_until = {agent: until for agent, until in self._reloading_until.items() if until > now}
        if self._reloading_until and waited < max(seconds, RELOAD_SECONDS):
            self._counted_from = now
        if not deadline or (deadline.phase == "reveals" and waited < MIN_REVEAL_SECONDS):
            return False
        return now - self._counted_from >= seconds or waited >= paced_seconds
