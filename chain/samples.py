"""Sample contests, on which a rule set is tried before a run begins.

They have no more bidders than the run will, and carry reputations on from the start, so a rule set is never
refused for a contest that could not happen.
"""

from collections.abc import Iterator
from itertools import product

from chain.rules.base import Contest, Entry
from chain.rules.checked import REPEATABLE, CheckedRules
from chain.settlement import judge
from protocols.calls import Guess, Subcontract
from protocols.grids import PackedGrid
from protocols.outcomes import LotEnded
from protocols.values import UNIT_BPS

_RIGHT, _WRONG, _OTHER = (PackedGrid.from_rows([[colour]]) for colour in range(3))
# Each is a bid's guesses and its price, in basis points of the bounty.
_SURE_AND_RIGHT = (Guess(_RIGHT, UNIT_BPS),), UNIT_BPS
_SURE_AND_WRONG = (Guess(_WRONG, UNIT_BPS),), 1
_RIGHT_SECOND = (Guess(_WRONG, 6000), Guess(_RIGHT, 3333)), 4900
_RIGHT_FIRST = (Guess(_RIGHT, 7001), Guess(_OTHER, 1)), 5000
_FAINT = (Guess(_OTHER, 0),), 3333
# Bidders take these in turn.
_FIELDS = (
    (_SURE_AND_RIGHT,),
    (_SURE_AND_WRONG,),
    (_RIGHT_FIRST, _SURE_AND_WRONG, _RIGHT_SECOND, _FAINT),
    (_SURE_AND_WRONG, _RIGHT_SECOND, _SURE_AND_RIGHT),
    (_FAINT,),
)


def try_on_samples(rules: CheckedRules, again: CheckedRules, bounty: int, seats: int) -> None:
    """Raises `RulesError` for the first fault. `again` is the same rules loaded anew, as verifying would."""
    if list(_play(rules, bounty, seats)) != list(_play(again, bounty, seats)):
        raise rules.broke(REPEATABLE, "they depend on chance, the time or hidden state")


def _play(rules: CheckedRules, bounty: int, seats: int) -> Iterator[LotEnded]:
    names = [f"agent-{number:03}" for number in range(1, seats + 1)]
    reputations, stake = dict.fromkeys(names, rules.starting_reputation), rules.stake(bounty, seats)
    counts = sorted({min(count, seats) for count in (0, 1, 2, 3, seats)})
    for lot, (is_plain, count, field) in enumerate(product((True, False), counts, _FIELDS)):
        # Where it is not plain, each bidder hires the agent before it, and one more agent does not reveal.
        entries = []
        for place, name in enumerate(names[:count]):
            guesses, price_bps = field[place % len(field)]
            hire = None if is_plain or seats == 1 else Subcontract(lot, names[place - 1], UNIT_BPS // 2)
            entries.append(Entry(name, reputations[name], rules.bid(guesses, bounty * price_bps // UNIT_BPS), hire))
        contest = Contest(lot, bounty, stake, tuple(entries), () if is_plain else tuple(names[count : count + 1]))
        ended = judge(rules, contest, "settled", _RIGHT, reputations.__getitem__, records_ranks=True)
        reputations.update(ended.reputations)
        yield ended
