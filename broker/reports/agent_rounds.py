"""What each agent did in a round, and where that left it."""

from collections.abc import Iterator
from dataclasses import dataclass

from broker.reports.records import RoundRecord, Spending
from broker.reports.run_history import RunHistory


@dataclass(frozen=True)
class AgentRound:
    """One agent's part in one round. docs/export.md defines the fields."""

    agent: str
    shadow: bool
    action: str
    right: float | None
    earned: int
    balance: int | None
    reputation: int | None
    work: int
    cpu_seconds: float
    costs: dict[str, float]


def agent_rounds(record: RoundRecord, history: RunHistory) -> Iterator[AgentRound]:
    """`history` has just settled this round, and no later one."""
    right_bidders = [lot.right_bidders() for lot in record.scored_lots]
    payments = [payment for lot in record.lots for payment in lot.payments]
    for agent in (*record.seats, *record.shadows):
        is_shadow, spent = agent in record.shadows, record.spending.get(agent, Spending())
        yield AgentRound(
            agent=agent,
            shadow=is_shadow,
            action=_action(record, agent),
            right=sum(agent in each for each in right_bidders) / len(right_bidders) if right_bidders else None,
            earned=sum(payment.amount for payment in payments if payment.agent == agent),
            balance=None if is_shadow else history.balance(agent),
            reputation=None if is_shadow else history.reputation(agent),
            work=spent.work,
            cpu_seconds=round(spent.cpu_seconds, 6),
            costs=dict(sorted(spent.costs.items())),
        )


def _action(record: RoundRecord, agent: str) -> str:
    """One revealed bid makes it a bidder, whatever it did about the task's other test inputs."""
    actions = {"bid" if agent in lot.openings else record.silence(lot, agent) for lot in record.lots}
    return next(action for action in ("bid", "unrevealed", "late", "failed", "passed") if action in actions)
