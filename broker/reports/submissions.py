"""The submission that part of a society would have made, from the bids in the journal."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from broker.events import Settings
from broker.reports.counterfactual import Resettler
from broker.reports.records import LotRecord, RoundRecord
from chain.rules.base import Rules
from dsl.submission import Rows, submission_entry
from protocols.grids import PackedGrid

# A task's id, and the attempts for each of its test inputs.
Attempts = tuple[str, list[tuple[PackedGrid, ...]]]


def submission_entries(lots: Iterable[tuple[PackedGrid, ...]]) -> list[dict[str, Rows]]:
    return [submission_entry([grid.rows() for grid in attempts]) for attempts in lots]


def attempts_of(rounds: Iterable[RoundRecord], agent: str) -> Iterator[Attempts]:
    for record in rounds:
        bids = (lot.openings[agent].call.bid.guesses if agent in lot.openings else () for lot in record.lots)
        yield record.task_id, [tuple(guess.grid for guess in guesses) for guesses in bids]


def attempts_without(
    rounds: Iterable[RoundRecord], agents: Collection[str], settings: Settings, rules: Rules
) -> Iterator[Attempts]:
    """The other bids stay as they were, and are ranked again by the reputations that they would have led to."""
    resettler = Resettler(settings, rules)
    for record in rounds:
        lots = [_without(lot, agents, settings.blind) for lot in record.lots]
        yield record.task_id, [lot.attempts for lot in resettler.add(replace(record, lots=lots)).lots]


def _without(lot: LotRecord, agents: Collection[str], blind: bool) -> LotRecord:
    was_told = not blind and lot.ended and lot.ended.ending == "settled"
    return replace(lot, sealed=lot.sealed.difference(agents), answer=lot.answer if was_told else None)
