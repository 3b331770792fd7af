"""How fast a devnet goes, and how little it forgives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pace:
    """A transaction may name a block that is `valid_blocks` old. What is over `kept_blocks` old is pruned.

    Every height that is a multiple of `skips_every` has no block.
    """

    block_seconds: float
    valid_blocks: int = 86_400
    kept_blocks: int | None = None
    requests_a_second: int | None = None
    round_trip_seconds: float = 0.0
    skips_every: int | None = None


PACES = {
    "instant": Pace(0.01),
    # nearcore's `init --fast`, which keeps five epochs of 60 blocks. A real sandbox has no limit on requests.
    "sandbox": Pace(0.12, valid_blocks=100, kept_blocks=300, requests_a_second=25),
    # Five epochs of 43,200 blocks. Providers do not publish their limits; the last three numbers are guesses.
    "testnet": Pace(0.6, kept_blocks=216_000, requests_a_second=5, round_trip_seconds=0.1, skips_every=97),
}
