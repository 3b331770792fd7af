"""The price of work in the auction.

A price is in millionths of a task for a million units of work. So 10,000 says that a CPU-second or so of this work
adds one point to the society's expected score on the task.

What a slice adds depends on how sure the other agents are, and that changes while an offer stands. So an offer
has a price for each of several levels of their sureness, and an agent that was not served need not offer again.
"""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta

from protocols.values import UNIT_BPS

# The price of work of which one unit is sure to solve a task.
MAX_PRICE = 10**12
# Closer together near the top, where most claims are.
SURENESS_LEVELS_BPS = (0, 5000, 8000, 9500, UNIT_BPS)

Price = Annotated[int, Meta(ge=0, le=MAX_PRICE)]
Prices = Annotated[tuple[Price, ...], Meta(min_length=1, max_length=len(SURENESS_LEVELS_BPS))]


def price_of(chance: float, work: int) -> int:
    """For a slice that has this chance of turning the task."""
    return round(MAX_PRICE * chance / work)


def reserve_price(reserve_bps: int, work: int) -> int:
    """At which a whole budget of `work` costs that part of a task."""
    return max(1, MAX_PRICE * reserve_bps // (UNIT_BPS * max(1, work)))


def price_at(prices: Prices, sureness_bps: int) -> int:
    """On a straight line between the two nearest levels. The last price stands for any that are left out."""
    for (low, at_low), (high, at_high) in pairwise(zip(SURENESS_LEVELS_BPS, prices, strict=False)):
        if sureness_bps <= high:
            return at_low + (at_high - at_low) * (sureness_bps - low) // (high - low)
    return prices[-1]
