import math

import pytest

from broker.events import DeadlineMissed
from broker.server.liveness import RELOAD_SECONDS, Liveness


@pytest.mark.parametrize(
    ("reloads_until", "paced_seconds", "missed_at"),
    [(0, math.inf, 2), (7, math.inf, 8), (math.inf, math.inf, RELOAD_SECONDS + 1), (math.inf, 5, 5)],
)
def test_a_deadline_waits_for_a_reload_but_not_for_ever_nor_past_a_time_limit(
    reloads_until, paced_seconds, missed_at
):
    liveness, now = Liveness(), -1
    while True:
        liveness.hear_of_reloading("ada", (now := now + 1) < reloads_until, now)
        if liveness.has_missed(DeadlineMissed(1, "bids"), 2, paced_seconds, now):
            break
    assert now == missed_at
