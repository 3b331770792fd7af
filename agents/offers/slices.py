"""The sizes of a mind's slices, and what an agent says of its next one."""

from dataclasses import dataclass

from protocols.messages import WorkOffer
from protocols.prices import price_of
from protocols.values import UNIT_BPS

# Enough for a mind to look at the puzzle and try what is simplest, so that its first offer has something to go by.
OPENING_WORK = 15_000
# Each of a mind's slices makes its total so many times as large. It is the least that the broker sells. An offer
# costs about as much as a thousand units of work, so finer slices would spend more on the auction.
GROWTH = 2


@dataclass(frozen=True)
class Quote:
    """`chances` that a slice of `work` turns the task, at each of `SURENESS_LEVELS_BPS`.

    `sureness` is the chance that what the agent holds now is right.
    """

    work: int
    chances: tuple[float, ...]
    sureness: float

    @property
    def sureness_bps(self) -> int:
        return round(UNIT_BPS * self.sureness)

    def offer(self, round_number: int, bought: int) -> WorkOffer:
        prices = tuple(price_of(chance, self.work) for chance in self.chances)
        return WorkOffer(round_number, bought, self.work, prices, self.sureness_bps)


def next_slice(bought: int) -> int:
    """For a strategy that asks for no other size."""
    return 2 * bought
