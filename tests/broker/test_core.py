import hashlib
import random
from dataclasses import replace

import pytest

from broker import events
from broker.journal.replay import Replay
from protocols.codec import to_json, to_msgpack
from protocols.commitments import answer_commitment
from protocols.grids import PackedGrid
from protocols.messages import BidsClosed, Commit, Join, Leave, RoundSettled
from protocols.outcomes import RefusalError
from protocols.signing import Key
from tests.broker.harness import Harness
from tests.support import flip_task

TASKS = [flip_task(number, tests=1 + number % 2) for number in range(6)]


def announced(harness, kind):
    return [news for news in harness.core.announcements if isinstance(news, kind)]


def test_a_window_of_tasks_is_in_flight_and_they_settle_in_order():
    harness = Harness(TASKS, window=3)
    assert harness.core.rounds_offered == 3
    for name in "ab":
        harness.commit(name, 2)
    assert not announced(harness, BidsClosed)
    harness.play(1, a=True, b=False)
    assert [news.round for news in announced(harness, BidsClosed)] == [1, 2]
    assert harness.core.rounds_offered == 4
    assert [harness.opened(number).seats["a"] for number in (3, 4)] == [100, 144]


@pytest.mark.parametrize("rules", ["evidence", "paper"])
def test_the_order_of_arrival_changes_no_result(rules):
    def outcome(seed):
        harness, rng = Harness(TASKS, "abc", window=3, rules=rules), random.Random(seed)
        revealed = set()
        while not harness.core.finished:
            name, number = rng.choice("abc"), rng.randint(1, harness.core.rounds_offered)
            if (name, number) not in harness.sealed:
                harness.commit(name, number, right=(ord(name) + number) % 3 > 0, confidence=ord(name) / 120)
            elif (name, number) not in revealed and number <= len(announced(harness, BidsClosed)):
                revealed.add((name, number))
                harness.reveal(name, number)
        seats = [harness.opened(number + 1).seats for number in range(len(TASKS))]
        return harness.ledger.market.balances, harness.ledger.market.agents, seats

    assert outcome(0) == outcome(1) == outcome(2)


def test_nothing_before_the_seal_holds_the_answer_or_tests_a_guess():
    """Two runs that differ only in the answer announce the same bytes, and journal only a salted hash of it."""
    task = TASKS[0]
    other_answer = replace(task, answers=task.puzzle.test_inputs)
    harness, twin = Harness([task]), Harness([other_answer])
    assert to_msgpack(harness.core.announcements) == to_msgpack(twin.core.announcements)
    assert task.id.encode() not in to_msgpack(harness.core.announcements)

    harness.commit("a", 1, right=False)
    harness.commit("b", 1, right=False)
    before_reveals = "".join(to_json(event) for event, _ in harness.journal)
    harness.reveal("a", 1)
    harness.reveal("b", 1)
    [offer] = (event for event, _ in harness.journal if isinstance(event, events.TaskOffered))
    [opened] = (event for event, _ in harness.journal if isinstance(event, events.AnswersOpened))
    answer = PackedGrid.from_rows(task.answers[0].tolist())
    assert offer.answer_commitments == (answer_commitment(answer, opened.salts[0]),)
    for secret in (answer, opened.salts[0], hashlib.sha256(answer.canonical().encode()).digest()):
        assert to_json(secret).strip('"') not in before_reveals
    [again] = (event for event, _ in Harness([task]).journal if isinstance(event, events.TaskOffered))
    assert again.answer_commitments != offer.answer_commitments, "the same seed must not give the same salt"


def test_a_blind_market_learns_no_answer():
    harness = Harness(TASKS[:1], blind=True)
    harness.play(1, a=True, b=False)
    assert announced(harness, RoundSettled) == [RoundSettled(1, (None,), {})]
    assert {agent.reputation for agent in harness.ledger.market.agents.values()} == {100}


def test_agents_are_told_nothing_of_how_a_held_out_task_went():
    harness = Harness([flip_task(0, held_out=True)])
    harness.play(1, a=True, b=False)
    assert announced(harness, RoundSettled) == [RoundSettled(1, (None,), {})]


def test_a_round_goes_on_without_a_late_agent_and_slashes_one_that_does_not_reveal():
    harness = Harness(TASKS[:1], "abc")
    harness.commit("a", 1)
    harness.commit("b", 1)
    harness.record(harness.core.deadline)
    assert announced(harness, BidsClosed) == [BidsClosed(1, ("c",))]
    with pytest.raises(RefusalError, match="late"):
        harness.commit("c", 1)
    harness.reveal("a", 1)
    harness.record(harness.core.deadline)
    assert announced(harness, RoundSettled)[0].earnings == {"a": "530000", "b": "-31250"}


def test_every_round_in_a_full_window_can_miss_both_deadlines():
    harness = Harness(TASKS, window=4)
    for number in range(1, len(TASKS) + 1):
        harness.commit("a", number)
        harness.record(harness.core.deadline)
        harness.record(harness.core.deadline)
    assert harness.core.finished
    assert not [
        event for event, _ in harness.journal if isinstance(event, events.Transacted) and event.receipt.refusal
    ]


def test_a_retry_is_acknowledged_once_and_a_changed_bid_is_refused():
    harness = Harness(TASKS)
    assert harness.commit("a", 1)
    assert not harness.send("a", harness.sealed["a", 1].commit)
    with pytest.raises(RefusalError, match="already bid"):
        harness.commit("a", 1, right=False)


def test_an_agent_cannot_reveal_early_or_open_another_agents_bid():
    harness = Harness(TASKS)
    harness.commit("a", 1)
    with pytest.raises(RefusalError, match="not the time"):
        harness.reveal("a", 1)
    harness.send("b", harness.sealed["a", 1].commit)
    with pytest.raises(RefusalError, match="does not match"):
        harness.send("b", harness.sealed["a", 1].reveal)


def test_a_name_stays_with_its_key_even_after_leaving():
    harness = Harness(TASKS, window=1)
    harness.play(1, a=True, b=True)
    harness.send("a", Leave())
    harness.keys["impostor"] = Key()
    for name in ("a", "broker"):
        with pytest.raises(RefusalError, match="is taken"):
            harness.send("impostor", Join(name, bytes(32)))
    assert not harness.send("a", Join("a", bytes(32)), number=1), "a replayed join is not news"
    harness.join("a")
    harness.send("a", Commit(2))
    harness.play(2, b=True)
    assert harness.opened(3).seats["a"] == 144


def test_no_round_waits_for_an_agent_that_has_gone():
    harness = Harness(TASKS, window=1)
    harness.record(events.Departed("b"))
    harness.play(1, a=True)
    assert list(harness.opened(2).seats) == ["a"]


def test_the_first_round_waits_for_guests():
    harness = Harness(TASKS, wait_for=1)
    assert harness.core.rounds_offered == 0
    harness.join("guest", shadow=True)
    assert (list(harness.opened(1).seats), harness.opened(1).shadows) == (["a", "b"], ("guest",))


def test_rounds_that_close_ahead_keep_their_time_for_reveals_though_an_earlier_bid_is_never_revealed(tmp_path):
    harness = Harness([flip_task(number) for number in range(6)], window=3, closes_ahead=True)
    for number in (1, 2, 3):
        harness.commit("a", number)
        harness.commit("b", number)
    harness.reveal("a", 3)
    for number in (1, 2):
        harness.reveal("a", number)
        harness.record(harness.core.deadline)
        harness.commit("a", number + 3)
        harness.commit("b", number + 3)
    harness.reveal("b", 3)
    for name, number in ("a", 4), ("b", 4), ("a", 5), ("b", 5):
        harness.reveal(name, number)
    harness.play(6, a=True, b=True)
    harness.close()
    replay = Replay(harness.save(tmp_path / "journal.db"))
    unrevealed = [
        [each.agent for each in record.lots[0].payments if each.reason == "unrevealed"]
        for record in replay.rounds()
    ]
    assert unrevealed == [["b"], ["b"], [], [], [], []]
    replay.verify()
