"""How a nested society divides what a round earned it in the outer run."""

from collections import Counter
from collections.abc import Sequence

from broker.reports.records import RoundRecord
from protocols.grids import PackedGrid
from protocols.outcomes import require
from protocols.values import Amount


def shares(record: RoundRecord, answers: Sequence[PackedGrid | None], earned: int) -> dict[str, Amount]:
    """A gain goes by the confidence that each member put on the answers, a loss by that on the wrong attempts.

    Where that singles nobody out, all share alike. The odd units go to the earliest names.
    """
    require(len(answers) == len(record.lots), "the answers are another round's")
    weights: Counter[str] = Counter()
    for lot, answer in zip(record.lots, answers, strict=True):
        counted = {answer} if earned > 0 else set(lot.attempts) - {answer}
        for member in lot.seats.keys() & lot.openings.keys():
            guesses = lot.openings[member].call.bid.guesses
            weights[member] += sum(guess.confidence_bps for guess in guesses if guess.grid in counted)
    weights = +weights or Counter(record.seats)
    parts = {member: earned * weight // weights.total() for member, weight in sorted(weights.items())}
    odd = earned - sum(parts.values())
    return {member: Amount(part + (place < odd)) for place, (member, part) in enumerate(parts.items())}
