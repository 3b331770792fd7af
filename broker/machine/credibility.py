"""Whose claims to be sure are believed.

A claim cannot be checked until its round has settled, and in a blind run it never can. So the roster's built-in
agents are believed from the start, and any other agent only once its claims have come true.

A claim of p adds p to the agent's credit if its bid was right, and takes away three quarters of p² in any case. So
a calibrated agent gains, and one that is always sure must be right three times in four. Credit has a ceiling, so no
record outlasts six false claims in a row. The numbers are guesses.
"""

from collections.abc import Iterable

from protocols.values import UNIT_BPS

_MOST_CREDIT = 4 * UNIT_BPS
# Eight true claims, at full sureness, make up for it.
_STRANGERS_CREDIT = -2 * UNIT_BPS


class Credibility:
    def __init__(self, trusted: Iterable[str]) -> None:
        self._credit = dict.fromkeys(trusted, _MOST_CREDIT)

    def believes(self, agent: str) -> bool:
        return self._credit.get(agent, _STRANGERS_CREDIT) >= 0

    def inherit(self, child: str, parent: str) -> None:
        self._credit[child] = self._credit.get(parent, _STRANGERS_CREDIT)

    def note(self, agent: str, claim_bps: int, right_bps: int) -> None:
        """`right_bps` is the part of the task that its bid solved."""
        change = (4 * claim_bps * right_bps - 3 * claim_bps**2) // (4 * UNIT_BPS)
        credit = self._credit.get(agent, _STRANGERS_CREDIT) + change
        self._credit[agent] = min(_MOST_CREDIT, max(-_MOST_CREDIT, credit))
