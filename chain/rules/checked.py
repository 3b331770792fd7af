"""Holding any rule set to the market's invariants.

A rule set only proposes ranks, payments and reputations. The market moves the money, and gives back or keeps all
that is not paid out, so money is conserved as long as the proposals stay within the bounty and the stakes.
`CheckedRules` stands between the two and refuses any proposal that does not.

A resumed or verified run asks every question again, and must get the same answers. That cannot be proved, but two
cheap checks catch most faults: each question is asked twice, and the rule set's attributes must not change.
"""

import re
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

from chain.rules.base import Contest, Entry, Rules
from protocols.calls import Bid, Guess
from protocols.grids import PackedGrid
from protocols.outcomes import REASON_PATTERN, Payment
from protocols.values import Amount

T = TypeVar("T")

# Readers of JSON hold no larger whole number exactly.
MAX_NUMBER = 2**53
# Low enough that the built-in ranks, which multiply it by a confidence for each of 256 bids, are such numbers.
MAX_REPUTATION = 10**9
REPEATABLE = "the same contest gives the same result"
_MAX_DETAIL_CHARS = 200


class RulesError(Exception):
    """A rule set raised, or broke an invariant. `detail` is its own text, which may hold a held-out grid."""

    def __init__(self, fault: str, detail: str = "") -> None:
        super().__init__(f"{fault}: {detail}" if detail else fault)
        self.fault = fault


@contextmanager
def running(label: str, doing: str) -> Iterator[None]:
    """Turns whatever a rule set's code raises into a `RulesError`, with the line of its file."""
    try:
        yield
    except RulesError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if label.startswith(f"{frame.f_code.co_filename}:")]
        fault = f"the rules {label} raised {type(error).__name__} {doing}" + (
            f", at line {lines[-1]}" if lines else ""
        )
        raise RulesError(fault, " ".join(str(error).split())[:_MAX_DETAIL_CHARS]) from None


class CheckedRules(Rules):
    """`name` is the label of the rules, by which a fault names them."""

    def __init__(self, rules: Rules, name: str) -> None:
        self._rules = rules
        self.name, self.version, self.pays_by_rank = name, rules.version, bool(rules.pays_by_rank)
        self.starting_reputation = self._reputation("starting_reputation", rules.starting_reputation)
        self.reputation_step = self._reputation("reputation_step", rules.reputation_step)
        self._attributes = repr(vars(rules))

    def bid(self, guesses: tuple[Guess, ...], price: int) -> Bid:
        return self._rules.bid(guesses, price)

    def check(self, bid: Bid, bounty: int) -> None:
        self._rules.check(bid, bounty)

    def stake(self, bounty: int, seats: int) -> int:
        # A lot has no seats if every agent has gone, and no rule set should have to think of that.
        stake = self._ask("stake", lambda: self._whole("the stake", self._rules.stake(bounty, max(1, seats))))
        if not 0 <= stake <= bounty:
            raise self.broke("a stake is from 0 to the bounty", f"it is {stake:,} of {bounty:,}")
        return stake

    def rank(self, contest: Contest, entry: Entry, guess: Guess) -> int:
        return self._ask("rank", lambda: self._rank(self._rules.rank(contest, entry, guess)))

    def grid_ranks(self, contest: Contest) -> dict[PackedGrid, int]:
        named = {guess.grid: guess.grid for entry in contest.entries for guess in entry.bid.guesses}

        def proposal() -> dict[PackedGrid, int]:
            if not isinstance(ranks := self._rules.grid_ranks(contest), Mapping):
                raise self.broke("grid_ranks returns a dict", f"it returned {type(ranks).__name__}")
            if not ranks.keys() <= named.keys():
                raise self.broke("only grids that were bid are ranked", "it ranked another")
            return {named[grid]: self._rank(rank) for grid, rank in ranks.items()}

        return self._ask("grid_ranks", proposal)

    def pay(self, contest: Contest, answer: PackedGrid, reputations: dict[str, int]) -> list[Payment]:
        def proposal() -> tuple[list[Payment], dict[str, int]]:
            moved = dict(reputations)
            if not isinstance(payments := self._rules.pay(contest, answer, moved), list | tuple):
                raise self.broke("pay returns a list of payments", f"it returned {type(payments).__name__}")
            if moved.keys() != reputations.keys():
                raise self.broke("only the reputations of bidders and helpers move", "it added or removed a name")
            checked = {agent: self._reputation(f"the reputation of {agent}", moved[agent]) for agent in reputations}
            return list(map(self._payment, payments)), checked

        payments, moved = self._ask("pay", proposal)
        self._check_totals(contest, payments)
        reputations.update(moved)
        return payments

    def broke(self, invariant: str, how: str) -> RulesError:
        return RulesError(f'the rules {self.name} broke the invariant "{invariant}": {how}')

    def _ask(self, method: str, proposal: Callable[[], T]) -> T:
        with running(self.name, f"in {method}"):
            first, second = proposal(), proposal()
            if repr(vars(self._rules)) != self._attributes:
                raise self.broke("rules keep no state", f"{method} changed an attribute")
        if first != second:
            raise self.broke(REPEATABLE, f"{method} depends on chance, the time or hidden state")
        return first

    def _payment(self, payment: object) -> Payment:
        if not isinstance(payment, Payment) or not isinstance(payment.agent, str):
            raise self.broke("pay returns a list of payments", "each is Payment(agent's name, reason, amount)")
        reason = payment.reason
        if not isinstance(reason, str) or not re.match(REASON_PATTERN, reason) or reason == "unrevealed":
            how = "it has 1 to 32 small letters and spaces, and only the market gives the reason unrevealed"
            raise self.broke("a payment has a reason", how)
        return Payment(payment.agent, reason, Amount(self._whole("a payment", payment.amount)))

    def _check_totals(self, contest: Contest, payments: list[Payment]) -> None:
        helpers = {entry.hire.helper: 0 for entry in contest.entries if entry.hire}
        staked = helpers | {entry.agent: contest.stake for entry in contest.entries}
        lost = Counter[str]()
        for payment in payments:
            if (agent := payment.agent) not in staked:
                raise self.broke("only revealed bidders and their helpers are paid", f"it named {agent[:32]!r}")
            lost[agent] -= min(0, payment.amount)
            if lost[agent] > staked[agent]:
                raise self.broke(
                    "no loss exceeds the stake", f"{agent} would lose {lost[agent]:,} of {staked[agent]:,}"
                )
        if (paid := sum(max(0, payment.amount) for payment in payments)) > contest.bounty:
            raise self.broke("payouts stay within the bounty", f"they come to {paid:,} of {contest.bounty:,}")

    def _reputation(self, what: str, value: object) -> int:
        if not 0 <= (reputation := self._whole(what, value)) <= MAX_REPUTATION:
            raise self.broke(f"a reputation is from 0 to {MAX_REPUTATION:,}", f"{what} is {reputation:,}")
        return reputation

    def _rank(self, value: object) -> int:
        if abs(rank := self._whole("a rank", value)) > MAX_NUMBER:
            raise self.broke("a rank is within 2^53 of 0", f"one is {rank:,}")
        return rank

    def _whole(self, what: str, value: object) -> int:
        if not isinstance(value, Integral):
            raise self.broke("all numbers are integers", f"{what} is of type {type(value).__name__}")
        return int(value)
