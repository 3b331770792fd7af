"""The auction of one round's work.

Every buyer gets a small opening slice. From then on the budget is sold in steps. A step waits until each agent
that was sold a slice has answered, with an offer for another or with its bid. It then sells to the best standing
offers at or above the reserve, and the auction ends with the first step that sells nothing. A step is a barrier, so
the order in which offers arrive changes no sale. Other rounds of the window keep the cores busy meanwhile.

No one agent can spoil it for the rest. A claim to be sure lowers the others' offers only if the agent is believed.
Part of each member's fixed share is kept for it while it offers at least the reserve, however high others go. And
each slice at least doubles what its agent has bought, so there are few steps.
"""

from dataclasses import dataclass

from broker.events import AuctionEnding, AuctionTerms, Sale, WorkSold
from protocols.messages import Commit, WorkOffer
from protocols.outcomes import require
from protocols.prices import MAX_PRICE, price_at, reserve_price
from protocols.values import UNIT_BPS

# The opening slices together take at most this part of what is for sale.
_OPENING_PART = 4
# An auction that ends with a believed claim of at least this is said to have ended `sure`. No sale depends on it.
_SURE_BPS = 8000


@dataclass
class Buyer:
    """`share` is the work that fixed shares would give it, and `taken` what it has cost the budget.

    Its `bill` is the sum of each slice's work times its price.
    """

    share: int
    is_believed: bool
    bought: int = 0
    taken: int = 0
    bill: int = 0
    sureness_bps: int = 0
    highest_claim_bps: int = 0
    offer: WorkOffer | None = None
    has_offered: bool = False
    has_left: bool = False

    @property
    def is_awaited(self) -> bool:
        return not self.offer and not self.has_left


class Auction:
    """`believed` has a key for each buyer. What is for sale is the sum of the buyers' fixed shares of `work`.

    Where no member has a share, as in a society of users' solvers, the buyers have equal ones.
    """

    def __init__(self, number: int, work: int, terms: AuctionTerms, believed: dict[str, bool]) -> None:
        shares_bps = terms.shares_bps
        if not any(shares_bps.values()):
            shares_bps = {name: UNIT_BPS // len(believed) for name in believed}
        self.buyers = {
            name: Buyer(work * shares_bps.get(name, 0) // UNIT_BPS, believed[name]) for name in sorted(believed)
        }
        self.for_sale = sum(buyer.share for buyer in self.buyers.values())
        self.opening_work = min(terms.opening_work, self.for_sale // (_OPENING_PART * max(1, len(believed))))
        self.reserve = reserve_price(terms.reserve_bps, work)
        self.steps = 0
        self.ending: AuctionEnding | None = None
        self._number = number
        self._terms = terms
        self._is_cut_short = False

    def check_offer(self, agent: str, offer: WorkOffer) -> bool:
        """False for a repeat, and for one that has been overtaken."""
        require(agent in self.buyers, "the agent buys no work in this round")
        buyer = self.buyers[agent]
        require(offer.bought <= buyer.bought, "the agent has not bought so much work")
        return offer.bought == buyer.bought and buyer.is_awaited and not self.ending

    def has_answer(self, agent: str, bought: int) -> bool:
        """Whether an agent that offered with so much work has been sold more, or never will be."""
        buyer = self.buyers[agent]
        return bool(buyer.bought > bought or buyer.has_left or self.ending)

    def others_sureness_bps(self, agent: str = "") -> int:
        claims = (buyer.sureness_bps for name, buyer in self.buyers.items() if buyer.is_believed and name != agent)
        return max(claims, default=0)

    def take_offer(self, agent: str, offer: WorkOffer) -> None:
        buyer = self.buyers[agent]
        buyer.offer, buyer.has_offered = offer, True
        _note_claim(buyer, offer.sureness_bps)

    def take_commit(self, agent: str, commit: Commit) -> None:
        """What it bought and did not spend is for sale again. One that never offered may have used its share."""
        if (buyer := self.buyers.get(agent)) and not buyer.has_left and not self.ending:
            buyer.taken = min(commit.work, buyer.bought if buyer.has_offered else max(buyer.bought, buyer.share))
            buyer.offer, buyer.has_left = None, True
            _note_claim(buyer, commit.sureness_bps)

    def drop(self, agent: str) -> None:
        """It has gone or is late, so what it claimed to hold may never be bid."""
        if (buyer := self.buyers.get(agent)) and not buyer.has_left:
            buyer.offer, buyer.has_left, buyer.sureness_bps = None, True, 0

    def awaited(self) -> list[str]:
        return [name for name, buyer in self.buyers.items() if buyer.is_awaited]

    def cut_short(self) -> None:
        self._is_cut_short = True

    def due(self) -> WorkSold | None:
        """The next step, if it waits for nobody. It takes effect with `take_step`."""
        if self.ending or (self.steps and not self._is_cut_short and self.awaited()):
            return None
        if not self.steps:
            return self._step([Sale(name, self.opening_work, None, self.reserve) for name in self.buyers])
        if self._is_cut_short:
            return self._step([], "deadline")
        offers = self._best_offers()
        if sales := self._sales(offers):
            return self._step(sales)
        if not offers and self.others_sureness_bps() >= _SURE_BPS:
            return self._step([], "sure")
        return self._step([], "spent" if offers or self._left() < self.opening_work else "hopeless")

    def take_step(self, step: WorkSold) -> None:
        self.steps, self.ending = self.steps + 1, step.ending
        for sale in step.sales:
            buyer = self.buyers[sale.agent]
            buyer.bought, buyer.taken, buyer.offer = buyer.bought + sale.work, buyer.taken + sale.work, None
            buyer.bill += sale.work * sale.price

    def _step(self, sales: list[Sale], ending: AuctionEnding | None = None) -> WorkSold:
        return WorkSold(self._number, tuple(sales), self.others_sureness_bps(), ending)

    def _left(self) -> int:
        return self.for_sale - sum(buyer.taken for buyer in self.buyers.values())

    def _best_offers(self) -> dict[str, int]:
        """The prices that reach the reserve, best first. A tie goes to who has bought less, then by name."""
        prices = {
            name: price_at(buyer.offer.prices, self.others_sureness_bps(name))
            for name, buyer in self.buyers.items()
            if buyer.offer
        }
        order = sorted(prices, key=lambda name: (-prices[name], self.buyers[name].bought, name))
        return {name: prices[name] for name in order if prices[name] >= self.reserve}

    def _sales(self, offers: dict[str, int]) -> list[Sale]:
        buyers, protected_bps = self.buyers, self._terms.protected_bps
        kept = {
            name: max(0, buyers[name].share * protected_bps // UNIT_BPS - buyers[name].bought) for name in offers
        }
        left, slices, waiting = self._left(), dict[str, int](), list[tuple[int, int]]()
        for name, offered in offers.items():
            buyer = buyers[name]
            assert buyer.offer
            room = max(left - sum(kept.values()) + kept[name], min(left, kept[name]))
            if room < self.opening_work:
                continue
            work = min(room, max(buyer.offer.work, buyer.bought))
            if len(slices) < self._terms.sales_a_step:
                slices[name], left, kept[name] = work, left - work, max(0, kept[name] - work)
            else:
                waiting.append((offered, work))
        price = self._price(waiting)
        return [Sale(name, work, offers[name], price) for name, work in slices.items()]

    def _price(self, waiting: list[tuple[int, int]]) -> int:
        """Of this step's slices, from the price and the work of each offer that must wait, best first.

        An offer that waits is not lost, as it would be in a single sale, so at the best waiting price it would pay
        to offer too little and be served later. Going ahead of an offer is worth only the chance that its slice
        would have solved the task first. So each adds that part of what it offers over the reserve.
        """
        premium = sum((price - self.reserve) * min(MAX_PRICE, price * work) // MAX_PRICE for price, work in waiting)
        return min(self.reserve + premium, waiting[0][0]) if waiting else self.reserve


def _note_claim(buyer: Buyer, sureness_bps: int) -> None:
    buyer.sureness_bps, buyer.highest_claim_bps = sureness_bps, max(buyer.highest_claim_bps, sureness_bps)
