import hashlib

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protocols.calls import Bid, Deposit, Guess
from protocols.codec import MalformedError, from_json, from_msgpack, to_json, to_msgpack
from protocols.commitments import answer_commitment, bid_commitment
from protocols.grids import PackedGrid
from protocols.messages import Poll
from protocols.signing import Envelope, Key, open_frame
from protocols.values import Amount

RUN, SALT = b"r" * 32, bytes(range(32))
GRID = PackedGrid.from_rows([[1, 2], [3, 0]])


def test_the_canonical_grid():
    assert GRID.canonical() == "12;30"
    assert hashlib.sha256(GRID.canonical().encode()).hexdigest().startswith("dc0be30dfb22566b")


def test_commitments_have_the_documented_layout():
    assert answer_commitment(GRID, SALT) == hashlib.sha256(f"12;30|{SALT.hex()}".encode()).digest()
    assert answer_commitment(None, SALT) == hashlib.sha256(f"none|{SALT.hex()}".encode()).digest()
    sealed = bid_commitment("local", 7, "ada", Bid((Guess(GRID, 8000),), Amount(5)), SALT)
    assert sealed == hashlib.sha256(f"local|7|ada|5|12;30|8000|{SALT.hex()}".encode()).digest()


def test_an_amount_past_64_bits_travels_as_a_string():
    deposit = Deposit(Amount(10**30))
    assert msgpack.unpackb(to_msgpack(deposit)) == {"type": "deposit", "amount": str(10**30)}
    assert from_msgpack(to_msgpack(deposit), Deposit) == from_json(to_json(deposit), Deposit) == deposit


@pytest.mark.parametrize("data", [b"\x01\x01\x0a", b"\x01\x02\x00", b"\x00\x00", b"\x1f\x01" + bytes(31), "12"])
def test_a_bad_grid_does_not_decode(data):
    with pytest.raises(MalformedError):
        from_msgpack(msgpack.packb({"grid": data, "confidence_bps": 1}), Guess)


def test_a_frame_opens_only_unchanged_and_in_its_run():
    key = Key()
    frame = key.frame(RUN, 3, Poll(9))
    letter = open_frame(frame, RUN)
    assert (letter.sender, letter.number, letter.message) == (key.public, 3, Poll(9))
    with pytest.raises(MalformedError, match="another run"):
        open_frame(frame, b"x" * 32)
    for place in range(len(frame)):
        with pytest.raises(MalformedError, match="signature"):
            open_frame(frame[:place] + bytes([frame[place] ^ 1]) + frame[place + 1 :], RUN)


def test_another_wire_version_is_named():
    key, payload = Key(), to_msgpack(Envelope(2, RUN, 1, Poll(0)))
    with pytest.raises(MalformedError, match="wire version 2"):
        open_frame(key.public + key.sign(payload) + payload, RUN)


@given(st.binary(max_size=200))
def test_signed_rubbish_is_malformed_and_nothing_worse(payload):
    key = Key(SALT)
    with pytest.raises(MalformedError):
        open_frame(key.public + key.sign(payload) + payload, RUN)


def test_a_claimed_length_allocates_nothing():
    with pytest.raises(MalformedError, match="truncated"):
        from_msgpack(b"\x81\xa7guesses\xdd\xff\xff\xff\xff", Bid)


@pytest.mark.parametrize("text", ["", "1;", "12;3", "1\x01", "1a", "\u0661", "-1"])
def test_a_bad_canonical_grid_does_not_decode(text):
    with pytest.raises(MalformedError):
        from_json(to_json({"grid": text, "confidence_bps": 1}), Guess)
