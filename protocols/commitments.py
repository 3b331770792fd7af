"""The hashes that bind a party to a value. Each is SHA-256 over fields joined by `|`, which no field holds.

The layout is fixed here and not left to msgpack, whose bytes depend on the order of keys.
"""

import hashlib
import secrets

from protocols.calls import Bid
from protocols.grids import PackedGrid, PackedPuzzle


def new_salt() -> bytes:
    """Never derived from a run's seed: the seed is public, and a known salt lets a bidder test guesses."""
    return secrets.token_bytes(32)


def answer_commitment(answer: PackedGrid | None, salt: bytes) -> bytes:
    return _digest("none" if answer is None else answer.canonical(), salt.hex())


def bid_commitment(market: str, lot: int, agent: str, bid: Bid, salt: bytes) -> bytes:
    guesses = [field for guess in bid.guesses for field in (guess.grid.canonical(), guess.confidence_bps)]
    return _digest(market, lot, agent, bid.price, *guesses, salt.hex())


def task_digest(puzzle: PackedPuzzle, test_input: PackedGrid) -> bytes:
    grids = [grid for pair in puzzle.demonstrations for grid in pair]
    return _digest(*(grid.canonical() for grid in (*grids, test_input)))


def tie_break(lot: int, grid: PackedGrid) -> bytes:
    """Of two equally ranked grids, the one with the lower value goes first."""
    return _digest(lot, grid.canonical())


def _digest(*fields: object) -> bytes:
    return hashlib.sha256("|".join(map(str, fields)).encode()).digest()
