"""A run's transactions, kept from before they are sent, so that no restart makes one run twice."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chain.ledger import ChainError
from chain.near.transactions import NONCES_A_BLOCK, Signed
from protocols.codec import from_msgpack, to_msgpack
from protocols.values import Record

_VERSION = 1


class Sending(Record, frozen=True):
    """A transaction, first sent at about `height`. It has one of the `labels` for each call that it makes.

    Each of its `attempts` but the last was rejected.
    """

    labels: tuple[str, ...]
    attempts: tuple[Signed, ...]
    height: int


class _Pending(Record, frozen=True):
    """Version 0.1.0 kept only the last transaction, in a file of its own."""

    label: str
    signed: Signed


class Outbox:
    """With no folder, it lasts only as long as the process."""

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder / "outbox.db" if folder else ":memory:"
        self._database = sqlite3.connect(self._path, check_same_thread=False)
        with self._writing():
            if (version := self._database.execute("PRAGMA user_version").fetchone()[0]) > _VERSION:
                raise ChainError(f"{self._path} is of version {version}: upgrade arc-society")
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute("CREATE TABLE IF NOT EXISTS sendings (label TEXT PRIMARY KEY, body BLOB)")
            self._database.execute(f"PRAGMA user_version = {_VERSION}")
        if folder and (file := folder / "pending").exists():
            last = from_msgpack(file.read_bytes(), _Pending)
            labels = (last.label or setup_label(last.signed.signer),)
            self.put(Sending(labels, (last.signed,), last.signed.nonce // NONCES_A_BLOCK))
            file.unlink()

    def get(self, label: str) -> Sending | None:
        row = self._database.execute("SELECT body FROM sendings WHERE label = ?", (label,)).fetchone()
        return from_msgpack(row[0], Sending) if row else None

    def setups(self) -> list[Sending]:
        rows = self._database.execute("SELECT body FROM sendings WHERE label LIKE ?", (setup_label("%"),))
        return [from_msgpack(body, Sending) for (body,) in rows]

    def put(self, sending: Sending) -> None:
        body = to_msgpack(sending)
        with self._writing():
            self._database.executemany(
                "REPLACE INTO sendings VALUES (?, ?)", [(each, body) for each in sending.labels]
            )

    def remove(self, labels: Iterable[str]) -> None:
        with self._writing():
            self._database.executemany("DELETE FROM sendings WHERE label = ?", [(each,) for each in labels])

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self._database:
                yield
        except sqlite3.DatabaseError as error:
            raise OSError(0, f"it cannot be written ({error})", str(self._path)) from None


def setup_label(signer: str) -> str:
    """For a transaction that is no call of the journal's. A signer has only one in flight."""
    return f"setup:{signer}"
