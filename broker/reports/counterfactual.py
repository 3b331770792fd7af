"""`replay --rules`: what the same bids would have earned under other rules."""

from collections import Counter, deque
from dataclasses import dataclass
from fractions import Fraction

from broker.events import Settings
from broker.reports.records import LotRecord, RoundRecord
from chain.rules import RULES
from chain.rules.base import Contest, Entry, Rules
from chain.settlement import judge
from dsl.inputs import InputError
from protocols.outcomes import LotEnded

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
        # On a chain, agents bring their reputations from earlier runs.
        self._keeps_reputations = rules.name == settings.rules
        self._first_reputations: dict[str, int] = {}
        self._reputations: dict[str, int] = {}
        # A lot is ranked by the reputations at its posting, which is a window of rounds earlier.
        self._snapshots: deque[dict[str, int]] = deque([{}], maxlen=settings.window)
        self._earned: Counter[str] = Counter()
        self._scored = 0
        self._solved = Fraction(0)

    def add(self, record: RoundRecord) -> list[LotEnded]:
        for agent, reputation in record.lots[0].seats.items():
            first = reputation if self._keeps_reputations else self._rules.starting_reputation
            self._reputations.setdefault(agent, self._first_reputations.setdefault(agent, first))
        endings = [self._settle(lot) for lot in record.lots]
        self._snapshots.append(dict(self._reputations))
        if record.scored_lots:
            right = sum(lot.is_solved_by(ended.attempts) for lot, ended in zip(record.lots, endings, strict=True))
            self._scored += 1
            self._solved += Fraction(right, len(record.scored_lots))
        return endings

    def result(self) -> Counterfactual:
        pass_at_2 = float(self._solved / self._scored) if self._scored else None
        earned = {agent: self._earned[agent] for agent in self._reputations}
        return Counterfactual(self._rules.name, pass_at_2, earned, dict(self._reputations))

    def _settle(self, lot: LotRecord) -> LotEnded:
        bidders = sorted(lot.sealed & lot.seats.keys())
        entries = tuple(self._entry(lot, agent) for agent in bidders if agent in lot.openings)
        unrevealed = tuple(agent for agent in bidders if agent not in lot.openings)
        stake = self._rules.stake(self._bounty, len(lot.seats))
        contest = Contest(lot.number, self._bounty, stake, entries, unrevealed)
        ended = judge(self._rules, contest, "settled", lot.answer, self._reputations.__getitem__)
        self._reputations.update(ended.reputations)
        for payment in ended.payments:
            self._earned[payment.agent] += payment.amount
        return ended

    def _entry(self, lot: LotRecord, agent: str) -> Entry:
        made = lot.openings[agent].call.bid
        bid = self._rules.bid(made.guesses, made.price or self._bounty // 2)
        reputation = self._snapshots[0].get(agent, self._first_reputations[agent])
        return Entry(agent, reputation, bid, lot.hires.get(agent))


def rules_named(name: str) -> Rules:
    if name not in RULES:
        raise InputError(f"no rules named {name}; there are {', '.join(RULES)}")
    return RULES[name]
