"""The order of rounds on a chain, where a call takes seconds and many are in flight at once.

A chain keeps no order between different accounts' calls. So a round leaves a state only when all its calls have
their receipts, and the order that a result depends on is left to the broker's own calls, which run as they were
made. A task is posted right behind the settlement that makes room for it, without waiting for that receipt. It
therefore sees the same reputations as on the local ledger.

No round overtakes an earlier one, with one exception. A lot with a missing reveal cannot settle until the chain's
time for reveals is up, so its round is set aside and gives up its place in the window. Later rounds then settle
first, but agents and reports are told of them only after it.
"""

from collections.abc import Collection, Iterator

from broker.events import Settings
from broker.machine.round import Round, RoundState


def movable(rounds: Collection[Round]) -> Iterator[Round]:
    """Those that would overtake no other by leaving their state, oldest first."""
    ahead = None
    for place, round_ in enumerate(rounds):
        if round_.state is RoundState.SETTLING:
            may_move = place == 0
        else:
            may_move = round_.is_set_aside or ahead is None or round_.state.value < ahead.state.value
        if may_move:
            yield round_
        if not round_.is_set_aside:
            ahead = round_


def waiting_for_agents(rounds: Collection[Round]) -> Round | None:
    """The round whose deadline runs."""
    oldest = next((each for each in _unsettled(rounds) if not each.is_set_aside), None)
    is_open = oldest and oldest.state in (RoundState.BIDDING, RoundState.REVEALING)
    return oldest if oldest and is_open and oldest.awaited and not oldest.expired else None


def has_room(rounds: Collection[Round], settings: Settings) -> bool:
    """For another task."""
    assert settings.chain
    unsettled = _unsettled(rounds)
    in_window = sum(not each.is_set_aside for each in unsettled)
    return in_window < settings.window and len(unsettled) < settings.window + settings.chain.spare_rounds


def _unsettled(rounds: Collection[Round]) -> list[Round]:
    return [each for each in rounds if each.state is not RoundState.SETTLING]
