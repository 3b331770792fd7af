"""How a lot's end is worked out under any rule set. Nothing here moves money."""

from collections.abc import Callable

from msgspec import UNSET

from chain.rules.base import ATTEMPTS, Contest, Rules, ranked_grids, slash
from protocols.grids import PackedGrid
from protocols.outcomes import Ending, LotEnded, Ranks
from protocols.values import Amount


def judge(
    rules: Rules,
    contest: Contest,
    ending: Ending,
    answer: PackedGrid | None,
    reputation_of: Callable[[str], int],
    records_ranks: bool = False,
) -> LotEnded:
    """With no answer the bids are ranked, and only the unrevealed ones pay."""
    # Ranking comes first, so that nothing which the rules learn from the answer can choose the attempts.
    attempts = tuple(grid for grid, _ in ranked_grids(rules, contest)[:ATTEMPTS])
    ranks = ranks_of(rules, contest) if records_ranks else UNSET
    helpers = [entry.hire.helper for entry in contest.entries if entry.hire]
    parties = {*contest.unrevealed, *helpers, *(entry.agent for entry in contest.entries)}
    reputations = {agent: reputation_of(agent) for agent in sorted(parties)}
    payments = [slash(rules, agent, "unrevealed", contest.stake, reputations) for agent in contest.unrevealed]
    if answer is not None:
        payments += rules.pay(contest, answer, reputations)
    # A requester who has seen the reveals must not get the bounty back by walking away.
    forfeited = ending == "timed out" and contest.entries
    refund = 0 if forfeited else contest.bounty - sum(max(0, payment.amount) for payment in payments)
    return LotEnded(contest.lot, ending, attempts, tuple(payments), reputations, Amount(refund), ranks)


def ranks_of(rules: Rules, contest: Contest) -> Ranks:
    bids = {
        entry.agent: tuple(rules.rank(contest, entry, guess) for guess in entry.bid.guesses)
        for entry in contest.entries
    }
    return Ranks(bids, ranked_grids(rules, contest), rules.pays_by_rank)
