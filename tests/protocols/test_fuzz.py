"""Whatever is signed or stored, our readers refuse it with their own error or take it. Nothing else happens."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress
from random import Random

import msgpack
import pytest

from broker import events
from broker.journal.replay import Replay
from broker.journal.store import BadEventError, row_hash
from dsl.inputs import InputError
from protocols.codec import MalformedError
from protocols.outcomes import RefusalError
from protocols.signing import open_frame
from tests.broker.harness import Harness
from tests.support import flip_task

ODD_VALUES = [None, True, -1, 0, 1, 2, 3, 2**63, 1.5, "", "a", "b", "-1", "9" * 39, "1;2", [], [[]], {}, [1, 1]]


def mutated(value, rng, odd_values):
    """The same, but for one part that is replaced, left out or repeated."""
    if not value or not isinstance(value, list | dict) or rng.random() < 0.1:
        return rng.choice(odd_values)
    changed, place = value.copy(), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del changed[place]
    elif isinstance(value, list) and rng.random() < 0.1:
        changed.append(value[place])
    else:
        changed[place] = mutated(value[place], rng, odd_values)
    return changed


def played(rounds):
    harness = Harness([flip_task(0, tests=2), flip_task(1), flip_task(2)])
    for number in range(1, rounds + 1):
        harness.commit("a", number, helper="b")
        harness.commit("b", number, right=False)
        harness.reveal("a", number)
        harness.reveal("b", number)
    return harness


@pytest.mark.parametrize("seed", range(20))
def test_a_signed_request_of_any_content_leaves_a_journal_that_verifies(tmp_path, seed):
    rng, harness, taken = Random(seed), played(0), 0
    sound = [event.frame for event, _ in played(3).journal if isinstance(event, events.Heard)]
    odd_values = [*ODD_VALUES, b"", bytes(32), b"\1\1\0", b"\1\1\x0a", float("nan"), "leave", "hire", "deliver"]
    for number in range(100, 500):
        envelope = msgpack.unpackb(rng.choice(sound)[96:]) | {"run": harness.key.public, "number": number}
        payload = bytearray(msgpack.packb(mutated(envelope, rng, odd_values)))
        if rng.random() < 0.2:
            payload[rng.randrange(len(payload))] = rng.randrange(256)
        key = harness.keys[rng.choice("ab")]
        frame = key.public + key.sign(bytes(payload)) + payload
        try:
            agent = harness.core.check(letter := open_frame(frame, harness.key.public))
        except (MalformedError, RefusalError):
            continue
        if agent:
            harness.record(events.Heard(agent, frame), getattr(letter.message, "round", 0))
            taken += 1
        if harness.core.deadline and rng.random() < 0.1:
            harness.record(harness.core.deadline)
    harness.close()
    replay = Replay(harness.save(tmp_path / "journal.db", signs_each=False))
    assert taken
    assert replay.verify().events == len(harness.journal)
    assert replay.summary().status


def read_in_every_way(replay):
    """Returns whether it verifies."""
    for read in (
        replay.summary,
        replay.tables,
        replay.submission,
        lambda: replay.round(1),
        lambda: replay.under("paper"),
    ):
        with suppress(BadEventError, InputError):
            read()
    try:
        return bool(replay.verify())
    except (BadEventError, InputError):
        return False


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    (harness := played(3)).close()
    return harness, harness.save(tmp_path_factory.mktemp("fuzz") / "journal.db")


@pytest.mark.parametrize("seed", range(4))
def test_a_journal_whose_own_broker_wrote_nonsense(tmp_path, sound, seed):
    (harness, original), rng, refused = sound, Random(seed), 0
    for _ in range(100):
        path = shutil.copy(original, tmp_path / "journal.db")
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            rows, previous = database.execute("SELECT seq, kind, round, body FROM events").fetchall(), b""
            victim = rng.choice(rows)[0]
            for seq, kind, number, body in rows:
                if seq == victim:
                    other = rng.choice(rows)[3]
                    body = other if rng.random() < 0.2 else json.dumps(mutated(json.loads(body), rng, ODD_VALUES))
                previous = row_hash(previous, seq, kind.encode(), number, body.encode())
                signature = harness.key.sign(previous) if seq == len(rows) else b""
                database.execute(
                    "REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?)", (seq, kind, number, body, previous, signature)
                )
        refused += not read_in_every_way(Replay(path))
    assert refused > 80


def test_a_journal_with_damaged_bytes_fails_or_reads_as_it_did(tmp_path, sound):
    rng, whole, summary = Random(0), sound[1].read_bytes(), Replay(sound[1]).summary()
    for _ in range(150):
        damaged = bytearray(whole[: rng.randrange(1, len(whole))] if rng.random() < 0.1 else whole)
        damaged[rng.randrange(min(len(damaged), rng.choice((200, 4096, len(whole)))))] ^= 1 << rng.randrange(8)
        (path := tmp_path / "journal.db").write_bytes(damaged)
        assert not read_in_every_way(Replay(path)) or Replay(path).summary() == summary
