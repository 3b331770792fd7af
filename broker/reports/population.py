"""The rows about a run's population: each agent's accounts and descent, and who solves which kind of task."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from broker.reports.records import RoundRecord
from broker.reports.run_history import RunHistory


@dataclass(frozen=True)
class Account:
    """One living agent's money after a round of an economy. docs/export.md defines the fields here."""

    agent: str
    founder: str
    seated: bool
    work: int
    earned: int
    work_charge: int
    rent: int
    tax: int
    balance: int


@dataclass(frozen=True)
class Descent:
    agent: str
    parent: str | None
    founder: str
    born: int
    died: int | None
    upbringing: str


@dataclass
class KindTally:
    """Of the scored tasks of one kind in which an agent took part."""

    agent: str
    kind: str
    tasks: int = 0
    solved: float = 0.0
    solved_alone: int = 0
    work: int = 0


def accounts(record: RoundRecord, history: RunHistory) -> Iterator[Account]:
    payments = [payment for lot in record.lots for payment in lot.payments]
    for agent, charge in record.charges.items():
        earned = sum(payment.amount for payment in payments if payment.agent == agent)
        amounts = map(int, (earned, charge.work, charge.rent, charge.tax, charge.balance))
        yield Account(agent, history.founder_of(agent), agent in record.seats, record.work_of(agent), *amounts)


def descents(history: RunHistory) -> Iterator[Descent]:
    """A child that never loaded is among them, with no upbringing."""
    upbringings = {join.name: join.upbringing for join in history.joins()}
    for agent in dict.fromkeys((*history.members(), *upbringings)):
        born, died = history.births.get(agent), history.deaths.get(agent)
        yield Descent(
            agent,
            born.parent if born else None,
            history.founder_of(agent),
            born.round if born else 0,
            died.round if died else None,
            upbringings.get(agent, ""),
        )


class Kinds:
    def __init__(self) -> None:
        self._tallies: defaultdict[str, dict[str, KindTally]] = defaultdict(dict)

    def add(self, record: RoundRecord) -> None:
        lots, kind = record.scored_lots, record.kind
        right, alone = [lot.right_bidders() for lot in lots], [lot.lone_solvers() for lot in lots]
        for agent in (*record.seats, *record.shadows) if lots else ():
            tally = self._tallies[agent].setdefault(kind, KindTally(agent, kind))
            tally.tasks += 1
            tally.solved += sum(agent in each for each in right) / len(lots)
            tally.solved_alone += sum(agent in each for each in alone)
            tally.work += record.work_of(agent)

    def tallies(self) -> Iterator[KindTally]:
        return (own[kind] for own in self._tallies.values() for kind in sorted(own))
