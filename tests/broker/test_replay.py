import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from broker import events
from broker.journal import signatures
from broker.journal.replay import Replay
from broker.journal.store import BadEventError, row_hash
from dsl.inputs import InputError
from protocols.messages import Commit
from protocols.outcomes import LotEnded
from protocols.signing import Key
from protocols.values import Amount
from tests.broker.harness import Harness
from tests.support import flip_task

TASKS = [flip_task(0), flip_task(1, tests=2), flip_task(2, held_out=True), flip_task(3), flip_task(4)]


def played(**settings):
    harness = Harness(TASKS, wait_for=1, **settings)
    harness.join("ghost", shadow=True)
    for number, (a, b) in enumerate([(True, False), (True, True), (False, True), (False, False), (True, True)], 1):
        harness.play(number, a=a, b=b, ghost=True)
    harness.close()
    return harness


@pytest.fixture
def replay(tmp_path):
    return Replay(played().save(tmp_path / "journal.db"))


def edit(replay, statement, *parameters):
    with closing(sqlite3.connect(replay.journal)) as database, database:
        return database.execute(statement, parameters).fetchall()


def first_bad(replay):
    with pytest.raises(BadEventError) as caught:
        replay.verify()
    return caught.value.seq, caught.value.cause


def test_the_summary(replay):
    summary = replay.summary()
    assert (summary.tasks, summary.pass_at_2, summary.held_out_tasks, summary.held_out_pass_at_2) == (
        5,
        0.8,
        1,
        1.0,
    )
    records = [(agent.name, agent.pass_at_2, agent.solved_alone, agent.wrong) for agent in summary.agents]
    assert records == [("a", 0.6, 1, 2), ("b", 0.6, 1, 2), ("ghost", 1.0, 1, 0)]
    assert (summary.agents[2].earned, summary.agents[2].reputation) == (0, None)


def test_held_out_rounds_are_shown_only_when_unsealed(replay):
    assert [record.number for record in replay.rounds()] == [1, 2, 4, 5]
    with pytest.raises(InputError, match="held-out"):
        replay.round(3)
    assert replay.round(3, unseal=True) == list(replay.rounds(unseal=True))[2]


def test_a_sound_journal_verifies(replay):
    checked = replay.verify()
    assert [(checked.events,)] == edit(replay, "SELECT count(*) FROM events")
    assert (checked.commitments, checked.payments) == (18, 20)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET body = body || ' ' WHERE seq = ?",
        "UPDATE events SET body = x'ff00' WHERE seq = ?",
        "UPDATE events SET round = round + 1 WHERE seq = ?",
        "UPDATE events SET hash = 5 WHERE seq = ?",
        "UPDATE events SET signature = zeroblob(64) WHERE seq = ?",
        "DELETE FROM events WHERE seq = ?",
        "DELETE FROM events WHERE seq >= ?",
    ],
)
@pytest.mark.parametrize("seq", [1, 30])
def test_any_edit_is_named_by_its_event(replay, statement, seq):
    edit(replay, statement, seq)
    assert first_bad(replay)[0] == seq


def test_an_edit_with_the_chain_made_good_fails_the_signature(replay):
    edit(replay, "UPDATE events SET body = body || ' ' WHERE seq = 30")
    previous = b""
    for seq, kind, number, body in edit(replay, "SELECT seq, kind, round, body FROM events"):
        previous = row_hash(previous, seq, kind.encode(), number, body.encode())
        edit(replay, "UPDATE events SET hash = ? WHERE seq = ?", previous, seq)
    assert first_bad(replay) == (30, "the broker's signature is wrong")


def test_a_signature_stands_for_the_unsigned_events_before_it(tmp_path):
    replay = Replay(played().save(tmp_path / "journal.db", signs_each=False))
    last = replay.verify().events
    edit(replay, "UPDATE events SET signature = x''")
    assert first_bad(replay) == (last, "the broker's signature is wrong, and it stands for all from event 1")


def test_a_long_journals_signatures_are_checked_apart_with_the_same_result(replay, monkeypatch):
    here = replay.verify()
    monkeypatch.setattr(signatures, "_LONG_JOURNAL_BYTES", 0)
    monkeypatch.setattr(signatures, "check_signatures", None)
    assert replay.verify() == here
    edit(replay, "UPDATE events SET signature = zeroblob(64) WHERE seq = 30")
    assert first_bad(replay)[0] == 30


def inflated(event, harness):
    if isinstance(event, events.Transacted) and isinstance(ended := event.receipt.outcome, LotEnded):
        payments = (replace(ended.payments[0], amount=Amount(ended.payments[0].amount + 1)), *ended.payments[1:])
        return replace(event, receipt=replace(event.receipt, outcome=replace(ended, payments=payments)))
    return None


def forged(event, harness):
    if isinstance(event, events.Heard) and harness.core.rounds_offered and b"commit" in event.frame:
        return replace(event, frame=event.frame[:32] + Key().frame(harness.key.public, 9, Commit(1))[32:])
    return None


@pytest.mark.parametrize(("cheat", "cause"), [(inflated, "payments"), (forged, "signature")])
def test_a_broker_that_cheats_and_signs_it_is_caught(tmp_path, cheat, cause):
    harness = played()
    index, changed = next(
        (i, new) for i, (event, _) in enumerate(harness.journal) if (new := cheat(event, harness))
    )
    harness.journal[index] = (changed, harness.journal[index][1])
    seq, found = first_bad(Replay(harness.save(tmp_path / "journal.db")))
    assert seq == index + 1
    assert cause in found


def test_a_broker_cannot_change_the_answer_after_the_reveals(tmp_path):
    harness = Harness([flip_task(0)])
    harness.requester._tasks = [flip_task(1)]
    with pytest.raises(Exception, match="does not match its commitment"):
        harness.play(1, a=True, b=True)


@pytest.mark.parametrize("rules", ["evidence", "paper"])
def test_resettling_under_a_runs_own_rules_gives_its_own_results(tmp_path, rules):
    replay = Replay(played(rules=rules).save(tmp_path / "journal.db"))
    summary, again = replay.summary(), replay.under(rules)
    assert again.pass_at_2 == summary.pass_at_2
    assert again.earned == {agent.name: agent.earned for agent in summary.agents[:2]}
    assert again.reputation == {agent.name: agent.reputation for agent in summary.agents[:2]}
    assert replay.round_under(4, rules) == replay.round(4)


def test_under_paper_a_bid_without_a_price_asks_half_the_bounty(replay):
    [lot] = replay.round_under(1, "paper").lots
    assert [(payment.agent, payment.amount) for payment in lot.ended.payments] == [("a", 500_000)]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "not a journal"), (b"not SQLite at all" * 50, "not a readable journal")]
)
def test_another_file_is_refused(tmp_path, content, cause):
    (tmp_path / "journal.db").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        Replay.of(tmp_path).summary()


def test_a_newer_journal_asks_for_an_upgrade(replay):
    edit(replay, "PRAGMA user_version = 2")
    with pytest.raises(InputError, match="version 2: upgrade"):
        replay.verify()
