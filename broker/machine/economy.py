"""The accounts of a run in which agents pay their way, and who is born and dies.

The money in a run is fixed. Bounties come out of the broker's fund, and after each round three charges fill it
again:

- **work**, at the auction's prices;
- **rent**. What the round paid out beyond its work is divided by the places in the population, or by the agents
  if they are more. Each living agent pays one such part, so a full population just breaks even;
- **tax**, in proportion to balances, once the empty places have drained the fund to what its next bounties need.

A charge never touches what an agent may still need for its stakes, so the ledger never refuses a bid. An agent that
cannot stake a task gets no seat in it. One that cannot pay a charge in full gets no seat again, or it could live on
for ever by paying only when it wins. Either dies once it has no seat left.

The balances here move only when a round settles, and rounds settle in order. So no birth or death depends on
timing.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from broker.events import Born, Charge, Charged, Died, RunStarted
from broker.machine.round import Round
from protocols.prices import MAX_PRICE, reserve_price
from protocols.values import UNIT_BPS, Amount

# A parent keeps as much as it gives.
_ENDOWMENTS_FOR_A_BIRTH = 2
# With a dot and the birth's number, it still fits in a name.
_LINEAGE_CHARS = 24


@dataclass
class _Account:
    """`staked` is the most that its seats in the rounds in flight can lock. One that `is_leaving` gets no more."""

    balance: int
    share: int
    lineage: str
    staked: int = 0
    is_leaving: bool = False

    @property
    def free(self) -> int:
        return self.balance - self.staked


@dataclass(frozen=True)
class Closing:
    """What follows a round. `slashed` is what its bids lost to the treasury, which goes back to the fund."""

    slashed: int
    deaths: list[Died]
    births: list[Born]
    charged: Charged


class Economy:
    def __init__(self, started: RunStarted) -> None:
        settings = self._settings = started.settings
        assert settings.economy and settings.auction
        terms = self._terms = settings.economy
        self._reserve_bps = settings.auction.reserve_bps
        self._accounts: dict[str, _Account] = {}
        self._births = 0
        # What the fund has gained in rounds that took more than they paid. It comes off later rents.
        self._surplus = 0
        tests = [listing.tests for listing in started.tasks]
        self._least_fund = settings.bounty * settings.window * max(tests, default=1)
        # A control's agents must never run short, even if their parents give them nothing.
        self._allowance = settings.stake_limit * sum(tests) if terms.control else 0
        founders = sum(terms.balances.get(name, terms.endowment) for name in terms.shares)
        self.fund = self._least_fund + max(0, terms.population * terms.endowment - founders)
        if terms.control:
            self.fund = settings.bounty * sum(tests) + self._allowance * len(terms.control.births)

    def open_account(self, name: str) -> int:
        """For a founder or an attached agent. Returns its first balance."""
        terms = self._terms
        balance = self._allowance or terms.balances.get(name, terms.endowment)
        self._accounts[name] = _Account(balance, terms.shares.get(name, 0), name[:_LINEAGE_CHARS])
        return balance

    def give_up_on(self, name: str) -> None:
        self._accounts[name].is_leaving = True

    def solvent(self, names: Sequence[str], lots: int) -> tuple[str, ...]:
        """Those who can stake so many more lots."""
        return tuple(name for name in names if self._can_stake(self._accounts[name], lots))

    def seat(self, seats: Sequence[str], lots: int) -> dict[str, int]:
        """Returns the fixed shares of those who have one, in basis points of that round's budget."""
        for name in seats:
            self._accounts[name].staked += lots * self._settings.stake_limit
        shares = {name: share for name in seats if (share := self._accounts[name].share)}
        return {name: UNIT_BPS * share // sum(shares.values()) for name, share in shares.items()}

    def close(self, round_: Round, parents: Collection[str], is_taken: Callable[[str], bool]) -> Closing:
        """Of a round that has settled. Only one of the `parents` may have a child, whose name is not yet taken."""
        for name in round_.offer.seats:
            self._accounts[name].staked -= len(round_.lots) * self._settings.stake_limit
        for name, earned in round_.earnings.items():
            self._accounts[name].balance += earned
        self.fund -= round_.earnings.total()
        work, rent, tax = [Counter[str]()] * 3 if self._terms.control else self._charge(round_)
        accounts = dict(sorted(self._accounts.items()))
        deaths = [self._die(round_.number, name) for name in self._dying(round_.number)]
        births = [self._bear(round_.number, name, is_taken) for name in self._parents(round_.number, parents)]
        charges = {
            name: Charge(*map(Amount, (work[name], rent[name], tax[name], account.balance)))
            for name, account in accounts.items()
        }
        slashed = -sum(min(0, each.amount) for ended in round_.endings.values() for each in ended.payments)
        return Closing(slashed, deaths, births, Charged(round_.number, charges, Amount(self.fund)))

    def _can_stake(self, account: _Account, lots: int) -> bool:
        return not account.is_leaving and account.free >= lots * self._settings.stake_limit

    def _charge(self, round_: Round) -> list[Counter[str]]:
        work = self._collect(self._cost_of_work(round_))
        net = round_.earnings.total() - work.total() - self._surplus
        self._surplus = max(0, -net)
        places = max(self._terms.population, len(self._accounts))
        rent = self._collect(dict.fromkeys(self._accounts, max(0, net) // places))
        # The shortfall is at most what this round paid, and those who were paid still hold that.
        shortfall, wealth = self._least_fund - self.fund, sum(each.free for each in self._accounts.values())
        taxed = self._accounts.items() if shortfall > 0 else ()
        return [work, rent, self._collect({name: -(-shortfall * each.free // wealth) for name, each in taxed})]

    def _cost_of_work(self, round_: Round) -> dict[str, int]:
        """An agent that makes no offers pays the reserve for its fixed share."""
        work, buyers = round_.offer.work or self._settings.work, round_.auction.buyers if round_.auction else {}
        reserve = reserve_price(self._reserve_bps, work)
        bills = {name: work * bps // UNIT_BPS * reserve for name, bps in round_.shares_bps.items()}
        bills |= {name: buyer.bill for name, buyer in buyers.items()}
        return {name: self._terms.task_value * bill // MAX_PRICE for name, bill in bills.items()}

    def _collect(self, due: dict[str, int]) -> Counter[str]:
        paid = Counter({name: min(amount, self._accounts[name].free) for name, amount in due.items()})
        for name, amount in paid.items():
            self._accounts[name].balance -= amount
        self.fund += paid.total()
        # One at a time. Copies run short together, and would all leave though their niche could feed some.
        short = [name for name in due if paid[name] < due[name]]
        if short and not any(account.is_leaving for account in self._accounts.values()):
            self.give_up_on(min(short, key=lambda name: (self._accounts[name].balance, name)))
        return paid

    def _dying(self, number: int) -> list[str]:
        if control := self._terms.control:
            staying = [name for name, account in self._accounts.items() if not account.is_leaving]
            for name in self._drawn(f"death {number}", staying)[1:][: control.deaths.count(number)]:
                self.give_up_on(name)
        accounts = sorted(self._accounts.items())
        return [name for name, account in accounts if not account.staked and not self._can_stake(account, 1)]

    def _parents(self, number: int, names: Collection[str]) -> list[str]:
        """At most one, so that a birth's effect on incomes can show before the next."""
        terms = self._terms
        accounts = {name: each for name, each in self._accounts.items() if name in names and not each.is_leaving}
        if terms.control:
            return self._drawn(f"birth {number}", list(accounts))[: terms.control.births.count(number)]
        if not terms.has_births or len(self._accounts) >= terms.population:
            return []
        rich = [
            name
            for name, each in accounts.items()
            if each.balance >= _ENDOWMENTS_FOR_A_BIRTH * terms.endowment and each.free >= terms.endowment
        ]
        return sorted(rich, key=lambda name: (-accounts[name].balance, name))[:1]

    def _drawn(self, occasion: str, names: Sequence[str]) -> list[str]:
        """In an order that the run's seed decides."""
        seed = self._settings.seed
        return sorted(names, key=lambda name: hashlib.sha256(f"{seed}|{occasion}|{name}".encode()).digest())

    def _die(self, number: int, name: str) -> Died:
        account = self._accounts.pop(name)
        estate, account.balance = account.balance, 0
        self.fund += estate
        return Died(number, name, Amount(estate))

    def _bear(self, number: int, parent: str, is_taken: Callable[[str], bool]) -> Born:
        account, endowment = self._accounts[parent], self._allowance or self._terms.endowment
        if self._terms.control:
            self.fund -= endowment
        else:
            account.balance -= endowment
        lineage, dot, suffix = account.lineage.rpartition(".")
        lineage = lineage if dot and suffix.isdigit() else account.lineage
        self._births += 1
        while is_taken(name := f"{lineage}.{self._births}"):
            self._births += 1
        self._accounts[name] = _Account(endowment, account.share, lineage)
        return Born(number, name, parent, Amount(endowment))
