"""How long a run takes on a chain, and how long its deadlines must be. Both follow from the measured block time."""

import math
from dataclasses import dataclass

# From sending a transaction to its running. One more is lost whenever a request must wait its turn.
BLOCKS_TO_RUN = 3
_BLOCKS_A_CALL = BLOCKS_TO_RUN + 0.5
# Each waits for the one before: settling and posting, bidding, closing, revealing.
_STAGES_A_ROUND = 4
# An agent hires, bids and reveals.
_MOST_CALLS_A_SEAT = 3
# These three were counted in `python -m tests.near.benchmark`.
_REQUESTS_A_CALL = 1.5
_REQUESTS_AN_ACCOUNT = 12
_STAGES_TO_SET_UP = 4
# For blocks that come faster than when they were measured.
_MARGIN = 1.25


@dataclass(frozen=True)
class Timing:
    """`window_lots` is the most lots that a window of tasks has."""

    block_seconds: float
    requests_a_second: float
    seats: int
    window: int
    window_lots: int

    def period_blocks(self, deadline_seconds: float) -> int:
        """For reveals, and again for settling: the deadline, and time for every call that may be queued before."""
        queue_seconds = sum(self._seconds_of(self.window_lots, _MOST_CALLS_A_SEAT))
        return math.ceil((_MARGIN * deadline_seconds + queue_seconds) / self.block_seconds)

    def run_seconds(self, tasks: int, lots: int) -> float:
        """If every agent bids on every lot, and none takes time to think."""
        accounts, call_seconds = self.seats + 1, _BLOCKS_A_CALL * self.block_seconds
        setting_up = max(
            (accounts + _STAGES_TO_SET_UP) * call_seconds, accounts * _REQUESTS_AN_ACCOUNT / self.requests_a_second
        )
        round_seconds = _STAGES_A_ROUND * call_seconds
        one_window_at_a_time = math.ceil(tasks / self.window) * round_seconds
        return setting_up + max(one_window_at_a_time, *self._seconds_of(lots, 2)) + round_seconds

    def _seconds_of(self, lots: int, calls_a_seat: int) -> tuple[float, float]:
        """What one agent's calls take in turn, and what all the requests take."""
        requests = lots * (calls_a_seat * self.seats + 1) * _REQUESTS_A_CALL
        return lots * calls_a_seat * _BLOCKS_A_CALL * self.block_seconds, requests / self.requests_a_second


def about(seconds: float) -> str:
    if seconds < 100:
        return f"about {math.ceil(seconds)} s"
    return f"about {seconds / 60:.0f} minutes" if seconds < 6000 else f"about {seconds / 3600:.1f} hours"
