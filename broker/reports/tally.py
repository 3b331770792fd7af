"""Totals over rounds. Shares of tasks are exact fractions, so that the order of adding cannot matter."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

from broker.reports.records import LotRecord, RoundRecord


@dataclass
class AgentTally:
    """`solved` is in tasks; `late` and `errors` count rounds; the other counts are of lots."""

    solved: Fraction = Fraction(0)
    solved_alone: int = 0
    bids: int = 0
    wrong: int = 0
    late: int = 0
    errors: int = 0
    earned: int = 0


@dataclass
class Tally:
    """`scored` counts tasks with a known answer. `solved_by_any` is as if a right bid were always picked."""

    tasks: int = 0
    scored: int = 0
    solved: Fraction = Fraction(0)
    solved_by_any: Fraction = Fraction(0)
    agents: defaultdict[str, AgentTally] = field(default_factory=lambda: defaultdict(AgentTally))

    def add(self, record: RoundRecord) -> None:
        self.tasks += 1
        self.scored += bool(record.scored_lots)
        for agent in record.late:
            self.agents[agent].late += 1
        for agent in record.troubled:
            self.agents[agent].errors += 1
        for lot in record.lots:
            for agent in lot.sealed:
                self.agents[agent].bids += 1
            for payment in lot.payments:
                self.agents[payment.agent].earned += payment.amount
        for lot in record.scored_lots:
            self._score(lot, Fraction(1, len(record.scored_lots)))

    def rate(self, solved: Fraction) -> float | None:
        return float(solved / self.scored) if self.scored else None

    def _score(self, lot: LotRecord, share: Fraction) -> None:
        right = lot.right_bidders()
        self.solved += share * lot.solved
        self.solved_by_any += share * bool(right & lot.seats.keys())
        for agent in lot.openings.keys() - right:
            self.agents[agent].wrong += 1
        for agent in right:
            self.agents[agent].solved += share
        for agent in lot.lone_solvers():
            self.agents[agent].solved_alone += 1
