"""How a lot's end is worked out under any rule set. Nothing here moves money."""

from collections.abc import Callable

from chain.rules.base import Contest, Rules, slash
from protocols.commitments import tie_break
from protocols.grids import PackedGrid
from protocols.outcomes import Ending, LotEnded
from protocols.values import Amount

ATTEMPTS = 2


def judge(
    rules: Rules,
    contest: Contest,
    ending: Ending,
    answer: PackedGrid | None,
    reputation_of: Callable[[str], int],
) -> LotEnded:
    """With no answer the bids are ranked, and only the unrevealed ones pay."""
    helpers = [entry.hire.helper for entry in contest.entries if entry.hire]
    parties = {*contest.unrevealed, *helpers, *(entry.agent for entry in contest.entries)}
    reputations = {agent: reputation_of(agent) for agent in sorted(parties)}
    payments = [slash(agent, "unrevealed", contest.stake, reputations) for agent in contest.unrevealed]
    if answer is not None:
        payments += rules.pay(contest, answer, reputations)
    ranks = rules.grid_ranks(contest)
    ranked = sorted(ranks, key=lambda grid: (-ranks[grid], tie_break(contest.lot, grid)))
    # A requester who has seen the reveals must not get the bounty back by walking away.
    forfeited = ending == "timed out" and contest.entries
    refund = 0 if forfeited else contest.bounty - sum(max(0, payment.amount) for payment in payments)
    return LotEnded(contest.lot, ending, tuple(ranked[:ATTEMPTS]), tuple(payments), reputations, Amount(refund))
