"""`replay --rules`: what the same bids would have earned under other rules."""

from collections import Counter, deque
from dataclasses import dataclass, replace
from fractions import Fraction

from broker.events import Settings
from broker.reports.records import LotRecord, RoundRecord
from chain.rules.base import Contest, Entry, Rules
from chain.rules.checked import RulesError
from chain.settlement import judge

ASSUMPTIONS = (
    "A bid with no price asks half the bounty. Rules that take one grid take a bid's first. "
    "Known answers are paid for, even if the run was blind. No agent changes its bids in response."
)


@dataclass(frozen=True)
class Counterfactual:
    """`earned` and `reputation` have an entry for each agent that had a seat."""

    rules: str
    pass_at_2: float | None
    earned: dict[str, int]
    reputation: dict[str, int]
    assumptions: str = ASSUMPTIONS


class Resettler:
    """Given a run's own rules, it gives the run's own results."""

    def __init__(self, settings: Settings, rules: Rules) -> None:
        self._rules = rules
        self._bounty = settings.bounty
        # On a chain or from a roster, agents bring their reputations from earlier runs.
        is_brought = bool(settings.chain or settings.reputations)
        self._keeps_reputations = is_brought and rules.starting_reputation == settings.starting_reputation
        self._first_reputations: dict[str, int] = {}
        self._reputations: dict[str, int] = {}
        # A lot is ranked by the reputations at its posting, which is a window of rounds earlier.
        self._snapshots: deque[dict[str, int]] = deque([{}], maxlen=settings.window)
        self._earned: Counter[str] = Counter()
        self._scored = 0
        self._solved = Fraction(0)

    def add(self, record: RoundRecord, records_ranks: bool = False) -> RoundRecord:
        """The round as it would have been: its stakes, the reputations of its seats, and how its lots ended."""
        for agent, reputation in record.lots[0].seats.items():
            first = reputation if self._keeps_reputations else self._rules.starting_reputation
            self._reputations.setdefault(agent, self._first_reputations.setdefault(agent, first))
        try:
            lots = [self._settle(lot, records_ranks) for lot in record.lots]
        except RulesError as error:
            raise (RulesError(error.fault) if record.held_out else error) from None
        self._snapshots.append(dict(self._reputations))
        if record.scored_lots:
            right = sum(lot.solved for lot in lots)
            self._scored += 1
            self._solved += Fraction(right, len(record.scored_lots))
        return replace(record, lots=lots)

    def result(self) -> Counterfactual:
        pass_at_2 = float(self._solved / self._scored) if self._scored else None
        earned = {agent: self._earned[agent] for agent in self._reputations}
        return Counterfactual(self._rules.name, pass_at_2, earned, dict(self._reputations))

    def _settle(self, lot: LotRecord, records_ranks: bool) -> LotRecord:
        seats = {agent: self._snapshots[0].get(agent, self._first_reputations[agent]) for agent in lot.seats}
        bidders = sorted(lot.sealed & lot.seats.keys())
        entries = tuple(self._entry(lot, agent, seats[agent]) for agent in bidders if agent in lot.openings)
        unrevealed = tuple(agent for agent in bidders if agent not in lot.openings)
        stake = self._rules.stake(self._bounty, len(lot.seats))
        contest = Contest(lot.number, self._bounty, stake, entries, unrevealed)
        ended = judge(self._rules, contest, "settled", lot.answer, self._reputations.__getitem__, records_ranks)
        self._reputations.update(ended.reputations)
        for payment in ended.payments:
            self._earned[payment.agent] += payment.amount
        return replace(lot, stake=stake, seats=seats, ended=ended)

    def _entry(self, lot: LotRecord, agent: str, reputation: int) -> Entry:
        made = lot.openings[agent].call.bid
        bid = self._rules.bid(made.guesses, made.price or self._bounty // 2)
        return Entry(agent, reputation, bid, lot.hires.get(agent))
