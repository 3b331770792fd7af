"""What must hold at every step of a run, whatever goes wrong around it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from broker import events
from chain.ledger import Receipt, Transaction
from chain.local import LocalLedger
from protocols.messages import Ack, Announcement, BidsClosed, Bulletin, Commit, Message, Reveal
from protocols.outcomes import LotEnded
from protocols.signing import read_frame
from protocols.values import BROKER_NAME


class BrokenError(Exception):
    """An invariant does not hold."""


def hold(condition: object, breach: str) -> None:
    if not condition:
        raise BrokenError(breach)


class CheckedLedger(LocalLedger):
    def execute(self, transaction: Transaction) -> Receipt:
        receipt, market = super().execute(transaction), self.market
        held = sum(market.balances.values()) + sum(lot.escrow for lot in market.lots.values()) + market.treasury
        hold(held == market.deposited - market.withdrawn, "money was made or lost")
        hold(min((market.treasury, *market.balances.values())) >= 0, "an account is overdrawn")
        hold(not receipt.refusal, f"the ledger refused what the broker had accepted: {receipt.refusal}")
        return receipt


class InvariantChecker:
    """Outlives every crash. It sees what becomes durable, and every frame that is sent."""

    def __init__(self, run: bytes) -> None:
        self.durable: list[events.Event] = []
        self._run = run
        self._journalled: set[tuple[bytes, str, int]] = set()
        self._asked: dict[tuple[bytes, int], tuple[bytes, str, int]] = {}
        self._announced: dict[int, Announcement] = {}
        self._closed_rounds: set[int] = set()
        self._lots_ended = 0
        self._budget = 0
        # Each account's money, from the ledger's receipts alone.
        self._money: Counter[str] = Counter()
        # By round, the work that each agent has bought, and what the budget has been charged for it.
        self._bought: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._charged: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def commit(self, committed: Iterable[events.Event]) -> None:
        for event in committed:
            self.durable.append(event)
            self._check_money(event)
            if isinstance(event, events.Heard):
                letter = read_frame(event.frame, self._run)
                self._journalled.add(_subject(letter.sender, letter.message))
                if isinstance(commit := letter.message, Commit):
                    charged = self._charged[commit.round]
                    charged[event.agent] = min(charged[event.agent], commit.work)
            elif isinstance(event, events.RunStarted):
                self._budget = event.settings.work
            elif isinstance(event, events.WorkSold):
                self._check_sales(event)
            elif isinstance(event, events.Transacted) and isinstance(ended := event.receipt.outcome, LotEnded):
                hold(ended.lot == self._lots_ended, "a lot was paid twice, or out of its turn")
                self._lots_ended += 1

    def tap(self, route: bytes, frame: bytes) -> None:
        letter = read_frame(frame, self._run)
        match message := letter.message:
            case Bulletin():
                for number, news in enumerate(message.announcements, message.start):
                    self._check_news(number, news)
            case Ack() if message.bought:
                bought = self._bought[self._asked[route, message.request][2]][route.decode()]
                hold(message.bought <= bought, "a sale was told before it was durable")
            case Ack() if not message.refusal:
                subject = self._asked[route, message.request]
                # A delivery or a leave that has been overtaken is acknowledged, and has no effect.
                hold(
                    subject in self._journalled or subject[1] in ("deliver", "leave"),
                    f"an acknowledged {subject[1]} was lost",
                )
            case Reveal():
                hold(message.round in self._closed_rounds, "a bid was revealed while bids were open")
        self._asked[route, letter.number] = _subject(letter.sender, message)

    def _check_money(self, event: events.Event) -> None:
        if isinstance(event, events.Transacted):
            self._money.update(event.funding)
            for payment in event.receipt.outcome.payments if isinstance(event.receipt.outcome, LotEnded) else ():
                self._money.update({payment.agent: payment.amount, BROKER_NAME: -payment.amount})
        elif isinstance(event, events.Died):
            hold(not self._money[event.agent], "a dead agent still has money")
        elif isinstance(event, events.Born):
            hold(self._money[event.agent] == event.endowment, "a child does not have its endowment")
        elif isinstance(event, events.Charged):
            told = {name: charge.balance for name, charge in event.charges.items()} | {BROKER_NAME: event.fund}
            hold(
                all(self._money[name] == told[name] for name in told), "the economy's accounts are not the ledger's"
            )

    def _check_sales(self, step: events.WorkSold) -> None:
        hold(step.round not in self._closed_rounds, "work was sold after the bids had closed")
        for sale in step.sales:
            hold(sale.offered is None or sale.price <= sale.offered, "a slice cost more than was offered")
            self._bought[step.round][sale.agent] += sale.work
            self._charged[step.round][sale.agent] += sale.work
        hold(self._charged[step.round].total() <= self._budget, "more than the budget was sold")

    def _check_news(self, number: int, news: Announcement) -> None:
        if isinstance(news, BidsClosed):
            self._closed_rounds.add(news.round)
        hold(self._announced.setdefault(number, news) == news, "an announcement was taken back")


def _subject(sender: bytes, message: Message) -> tuple[bytes, str, int]:
    return sender, message.tag, getattr(message, "round", 0)
