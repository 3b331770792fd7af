"""Whether first guesses are right as often as their bidders say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

from broker.reports.records import RoundRecord
from protocols.values import UNIT_BPS

# The usual number for expected calibration error.
BINS = 10


@dataclass(frozen=True)
class Claim:
    agent: str
    confidence_bps: int
    is_right: bool


@dataclass(frozen=True)
class Bin:
    """The claims in one tenth of the scale: their mean confidence, and the share of them that were right."""

    claims: int
    confidence: float
    accuracy: float


def claims_in(record: RoundRecord) -> Iterator[Claim]:
    for lot in record.scored_lots:
        for agent, first in lot.first_guesses().items():
            yield Claim(agent, first.confidence_bps, first.grid == lot.answer)


def bin_of(claim: Claim) -> int:
    return min(BINS - 1, claim.confidence_bps * BINS // UNIT_BPS)


def binned(claims: Iterable[Claim]) -> tuple[Bin, ...]:
    tenths: defaultdict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        tenths[bin_of(claim)].append(claim)
    return tuple(
        Bin(len(own), fmean(each.confidence_bps for each in own) / UNIT_BPS, fmean(each.is_right for each in own))
        for _, own in sorted(tenths.items())
    )


def expected_error(bins: tuple[Bin, ...]) -> float | None:
    gaps = [abs(each.confidence - each.accuracy) for each in bins]
    return fmean(gaps, [each.claims for each in bins]) if bins else None
