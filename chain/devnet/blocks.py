"""A chain of blocks that follow the clock.

A transaction that arrives at block H is included in H + 2 and runs in H + 3. Its gas is refunded in H + 4, which is
final at H + 6. In one block, the receipts of different senders run in no set order, as if from different shards.

No thread makes the blocks: whoever looks at the chain first calls `catch_up`. Empty blocks cost nothing, since a
block's hash and time follow from its height.
"""

import hashlib
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from base58 import b58decode, b58encode

from chain.devnet.borsh import Transaction, digest
from chain.devnet.paces import Pace
from chain.devnet.runtime import SYSTEM, Account, InvalidTxError, Outcome, Receipt, Runtime

# So that there are blocks to measure from the start.
_FIRST_HEIGHT = 100
_BLOCKS_TO_INCLUDE = 2
_BLOCKS_TO_FINALITY = 2


@dataclass(frozen=True)
class Step:
    """A receipt that has run."""

    id: str
    height: int
    receipt: Receipt
    outcome: Outcome


@dataclass
class Trace:
    """A transaction that is in a block. `waiting` are its receipts that have not run, by id."""

    transaction: Transaction
    height: int
    steps: list[Step] = field(default_factory=list)
    waiting: dict[str, Receipt] = field(default_factory=dict)

    @property
    def is_executed(self) -> bool:
        return all(receipt.sender == SYSTEM for receipt in self.waiting.values())


def receipt_ids(parent_id: str, count: int) -> list[str]:
    return [digest(f"{parent_id} {place}".encode()) for place in range(count)]


class Blocks:
    """`traces` has the transactions that are not yet pruned, by hash."""

    def __init__(
        self, chain_id: str, pace: Pace, runtime: Runtime, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.chain_id, self.pace, self.runtime = chain_id, pace, runtime
        self.height = self._before(_FIRST_HEIGHT + 1, 1)
        self.traces: dict[str, Trace] = {}
        self._clock = clock
        self._began = clock() - _FIRST_HEIGHT * pace.block_seconds
        self._began_nanoseconds = time.time_ns() - round(_FIRST_HEIGHT * pace.block_seconds * 1e9)
        self._pool: dict[str, tuple[int, Transaction]] = {}
        self._running: list[Trace] = []
        self._snapshots = deque([(0, dict(runtime.accounts))], maxlen=_BLOCKS_TO_FINALITY + 1)

    @property
    def final_height(self) -> int:
        return self._before(self.height, _BLOCKS_TO_FINALITY)

    @property
    def earliest_height(self) -> int:
        return self._after(max(0, self.height - (self.pace.kept_blocks or self.height)), 1)

    @property
    def seconds_to_next(self) -> float:
        return self._began + self._after(self.height, 1) * self.pace.block_seconds - self._clock()

    def has_block(self, height: int) -> bool:
        return self.earliest_height <= height <= self.height and not self._is_skipped(height)

    def previous(self, height: int) -> int:
        return self._before(height, 1)

    def hash_of(self, height: int) -> str:
        mark = hashlib.sha256(f"{self.chain_id} {height}".encode()).digest()
        return b58encode(mark[:24] + max(0, height).to_bytes(8)).decode()

    def height_of(self, block_hash: str) -> int | None:
        """None unless it is of this chain."""
        with suppress(ValueError):
            height = int.from_bytes(b58decode(block_hash)[-8:])
            if height <= self.height and self.hash_of(height) == block_hash:
                return height
        return None

    def nanoseconds_at(self, height: int) -> int:
        return self._began_nanoseconds + round(height * self.pace.block_seconds * 1e9)

    def accounts_at(self, height: int) -> dict[str, Account]:
        """For the final block, or a later one."""
        return next(accounts for made, accounts in reversed(self._snapshots) if made <= height)

    def fast_forward(self, blocks: int) -> None:
        """As if their time had passed. May be called from any thread."""
        self._began -= blocks * self.pace.block_seconds

    def catch_up(self) -> None:
        due = int((self._clock() - self._began) / self.pace.block_seconds)
        while (height := self._after(self.height, 1)) <= due:
            if self._pool or self._running:
                self._produce(height)
            else:
                height = self._before(due + 1, 1)
            self.height = height
        while self.traces and (oldest := next(iter(self.traces.values()))).height < self.earliest_height:
            del self.traces[oldest.transaction.hash]

    def check(self, transaction: Transaction) -> None:
        """Raises `InvalidTxError`. As in nearcore, a block that it has not seen counts as expired."""
        base = self.height_of(transaction.block_hash)
        if base is None or self.height > base + self.pace.valid_blocks:
            raise InvalidTxError("Expired")
        self.runtime.check(transaction, self.height + 1)

    def submit(self, transaction: Transaction) -> None:
        self.check(transaction)
        self._pool.setdefault(transaction.hash, (self._after(self.height, _BLOCKS_TO_INCLUDE), transaction))

    def _produce(self, height: int) -> None:
        due = [(trace, receipt_id) for trace in self._running for receipt_id in trace.waiting]
        due.sort(key=lambda each: digest(f"{height} {each[0].waiting[each[1]].sender}".encode()))
        arrived = [transaction for ready, transaction in self._pool.values() if ready <= height]
        for transaction in sorted(arrived, key=lambda each: each.nonce):
            del self._pool[transaction.hash]
            # One that has become invalid meanwhile is dropped without a trace.
            with suppress(InvalidTxError):
                self.check(transaction)
                [first] = receipt_ids(transaction.hash, 1)
                trace = Trace(transaction, height, waiting={first: self.runtime.convert(transaction)})
                self.traces[transaction.hash] = trace
                self._running.append(trace)
        for trace, receipt_id in due:
            outcome = self.runtime.execute(receipt := trace.waiting.pop(receipt_id), height)
            trace.steps.append(Step(receipt_id, height, receipt, outcome))
            trace.waiting.update(zip(receipt_ids(receipt_id, len(outcome.receipts)), outcome.receipts, strict=True))
        self._running = [trace for trace in self._running if trace.waiting]
        self._snapshots.append((height, dict(self.runtime.accounts)))

    def _is_skipped(self, height: int) -> bool:
        return bool(self.pace.skips_every and height % self.pace.skips_every == 0)

    def _after(self, height: int, blocks: int) -> int:
        for _ in range(blocks):
            height += 1 + self._is_skipped(height + 1)
        return height

    def _before(self, height: int, blocks: int) -> int:
        for _ in range(blocks):
            height -= 1 + self._is_skipped(height - 1)
        return height
