"""The state machine with many calls in flight, whose receipts the test hands over in any order that a chain may."""

import random
from functools import partial

import pytest
from msgspec.structs import replace

import society
from broker import events
from broker.journal.store import BadEventError
from broker.machine.instructions import Admit, Reach, Submit
from chain.ledger import Standing
from protocols.calls import CloseBids
from protocols.messages import Anchor, Endorsement, Join, RoundOpened, RoundSettled, market_calls
from protocols.outcomes import LotEnded
from protocols.signing import open_frame
from protocols.values import Amount
from tests.broker.harness import Harness
from tests.support import flip_task

PERIOD = 1000
TASKS = [flip_task(number, tests=1 + number % 2) for number in range(8)]
UNCHECKED = Endorsement(bytes(32), Anchor(1, bytes(32)), bytes(64))


class OnChain(Harness):
    def __init__(self, window):
        super().__init__(TASKS, window=window, chain=events.OnChain("test", 0, PERIOD, 1, True, 2))

    def send(self, name, message, number=None):
        self.number += 1
        if isinstance(message, Join):
            message, made = replace(message, chain_key=bytes(32)), ()
        else:
            made = market_calls(message, ())
        frame = self.keys[name].frame(self.key.public, self.number, message, (UNCHECKED,) * len(made))
        self.record(
            events.Heard(self.core.check(open_frame(frame, self.key.public)), frame), getattr(message, "round", 0)
        )

    def receipts(self):
        """What the chain could do next: each caller's first call."""
        firsts = {}
        for call in self.core.pending:
            if not isinstance(call, Reach):
                firsts.setdefault(call.agent if isinstance(call, Admit) else call.transaction.caller, call)
        return [lambda call=call: self._run(call) for call in firsts.values()]

    def _run(self, call):
        self.ledger.height += 1
        if isinstance(call, Submit):
            self.record(events.Transacted(call.round, call.transaction, self.ledger.execute(call.transaction)))
        else:
            self.ledger.adopt(call.agent, standing := Standing(self.ledger.height, Amount(0), 100, Amount(10**9)))
            self.record(events.Admitted(call.agent, standing))


def play(harness, seed=0, withheld=()):
    """Until nothing more can happen. In each round, one of the two agents is right."""
    rng = random.Random(seed)
    while True:
        moves = harness.receipts() if isinstance(harness, OnChain) else []
        for number, round_ in harness.core._rounds.items():
            for name in round_.awaited:
                if round_.state.name == "BIDDING":
                    moves.append(partial(harness.commit, name, number, right=(name == "a") == (number % 3 > 0)))
                elif round_.state.name == "REVEALING" and (name, number) not in withheld:
                    moves.append(partial(harness.reveal, name, number))
        if not moves:
            return harness
        rng.choice(moves)()


def endings(harness):
    outcomes = (event.receipt.outcome for event, _ in harness.journal if isinstance(event, events.Transacted))
    return [outcome for outcome in outcomes if isinstance(outcome, LotEnded)]


def told(harness, kinds=RoundOpened | RoundSettled):
    return [news for news in harness.core.announcements if isinstance(news, kinds)]


def verified(harness, path):
    harness.close()
    (replay := society.replay(harness.save(path, signs_each=False))).verify()
    return replay


@pytest.mark.parametrize("window", [1, 3])
def test_no_order_of_receipts_changes_a_result_or_what_agents_are_told(window, tmp_path):
    local = play(Harness(TASKS, window=window, closes_ahead=True))
    for seed in range(8):
        chained = play(OnChain(window), seed)
        assert (chained.core.finished, endings(chained), told(chained)) == (True, endings(local), told(local))
        verified(chained, tmp_path / f"{seed}.db")


@pytest.mark.parametrize("comes_after_all", [False, True])
def test_later_rounds_settle_past_a_missing_reveal_and_are_told_of_after_it(comes_after_all, tmp_path):
    harness = play(OnChain(1), withheld={("b", 2)})
    harness.record(harness.core.deadline)
    play(harness, withheld={("b", 2)})
    assert (harness.core.rounds_offered, len(endings(harness)), len(told(harness, RoundSettled))) == (8, 10, 1)
    assert not any(isinstance(event, events.AnswersOpened) and event.round == 2 for event, _ in harness.journal)
    [wait] = harness.core.pending
    if not comes_after_all:
        harness.record(events.BlockReached(harness.ledger.advance(wait.height)))
    play(harness, withheld=() if comes_after_all else {("b", 2)})

    assert (harness.core.finished, harness.core.pending) == (True, [])
    assert [news.round for news in told(harness, RoundSettled)] == list(range(1, 9))
    slashes = [paid for ended in endings(harness) for paid in ended.payments if paid.reason == "unrevealed"]
    assert len(slashes) == (0 if comes_after_all else 2)
    replay = verified(harness, tmp_path / "journal.db")
    assert [record.number for record in replay.rounds()] == list(range(1, 9))
    assert replay.round(5).lots[0].solved


def test_a_late_receipt_for_closing_the_bids_does_not_lengthen_the_wait_for_reveals():
    class Resumed(OnChain):
        closed_at = None

        def record(self, event, *more):
            if isinstance(event, events.Transacted) and isinstance(event.transaction.call, CloseBids):
                self.closed_at = self.closed_at or event.receipt.height
                self.core._ledger_calls.height += 10
            super().record(event, *more)

    harness = play(Resumed(1), withheld={("b", 1)})
    harness.record(harness.core.deadline)
    assert Reach(harness.closed_at + PERIOD + 1) in harness.core.pending


def test_no_more_rounds_are_open_than_the_storage_deposits_cover():
    harness, withheld = OnChain(1), {("b", number) for number in range(1, 9)}
    while deadline := play(harness, withheld=withheld).core.deadline:
        harness.record(deadline)
    assert harness.core.rounds_offered == 3


def test_a_journal_cannot_reorder_one_callers_calls_or_cut_a_wait_short(tmp_path):
    harness = play(OnChain(3))
    posts = [n for n, (event, _) in enumerate(harness.journal) if getattr(event, "round", 0) == 2][1:3]
    harness.journal[posts[0]], harness.journal[posts[1]] = (harness.journal[n] for n in reversed(posts))
    with pytest.raises(BadEventError, match="not the one that was due"):
        verified(harness, tmp_path / "reordered.db")

    harness = play(OnChain(1), withheld={("b", 1)})
    harness.record(harness.core.deadline)
    [wait] = (call for call in harness.core.pending if isinstance(call, Reach))
    harness.record(events.BlockReached(wait.height - 1))
    with pytest.raises(BadEventError, match="nothing called for"):
        verified(harness, tmp_path / "early.db")
