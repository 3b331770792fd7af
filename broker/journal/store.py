"""`journal.db`: one row for each event, chained by hashes and signed by the broker."""

import errno
import hashlib
import math
import sqlite3
from binascii import hexlify
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, cast

from broker.events import Event, RunStarted
from dsl.inputs import InputError
from protocols.codec import MalformedError, from_json, to_json
from protocols.signing import Key

JOURNAL_VERSION = 1
_EVENT = cast(type[Event], Event)
# Each checkpoint stalls the rounds for two more syncs.
_PAGES_A_CHECKPOINT = 8000
_SCHEMA = f"""
BEGIN;
PRAGMA user_version = {JOURNAL_VERSION};
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    round INTEGER NOT NULL,
    body TEXT NOT NULL,
    hash BLOB NOT NULL,
    signature BLOB NOT NULL
);
CREATE INDEX events_by_round ON events (round);
COMMIT;
"""
# Casts, so that a row that was edited to hold another type is a bad event and not a crash.
_SELECT = """
SELECT seq, CAST(kind AS BLOB), CAST(round AS INTEGER), CAST(body AS BLOB), CAST(hash AS BLOB),
    CAST(signature AS BLOB) FROM events
"""


class BadEventError(Exception):
    """The first event of a journal that fails a check."""

    def __init__(self, seq: int, cause: str) -> None:
        super().__init__(f"event {seq}: {cause}")
        self.seq = seq
        self.cause = cause


class UnfinishedError(BadEventError):
    """Every event that is there is sound, but the last is not the run's close."""


class Row(NamedTuple):
    seq: int
    kind: bytes
    round: int
    body: bytes
    hash: bytes
    signature: bytes

    def event(self) -> Event:
        try:
            event = from_json(self.body, _EVENT)
        except MalformedError as error:
            raise BadEventError(self.seq, f"it cannot be read ({error})") from None
        if isinstance(event, RunStarted) != (self.seq == 1):
            raise BadEventError(self.seq, "a journal has the run's start first, and only there")
        return event


def row_hash(previous: bytes, seq: int, kind: bytes, round_number: int, body: bytes) -> bytes:
    return hashlib.sha256(b"%s|%d|%s|%d|%s" % (hexlify(previous), seq, kind, round_number, body)).digest()


class JournalWriter:
    """Makes a journal, or adds to one. Only the last row of a commit is signed: its hash covers all before it.

    A failure to write is an `OSError`. Unless it is `durable`, a commit outlasts a crash but not a power cut.
    """

    def __init__(self, path: Path, key: Key, durable: bool = True) -> None:
        self._path = path
        self._key = key
        self._pending: list[tuple[int, str, int, str, bytes, bytes]] = []
        with self._writing():
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute(f"PRAGMA wal_autocheckpoint = {_PAGES_A_CHECKPOINT}")
            if self._database.execute("PRAGMA user_version").fetchone() == (0,):
                self._database.executescript(_SCHEMA)
            last = self._database.execute("SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1").fetchone()
        self.is_empty = not last
        self._seq: int = last[0] if last else 0
        self._hash: bytes = last[1] if last else b""

    def append(self, event: Event, round_number: int = 0) -> None:
        """Not durable before `commit`."""
        kind, body = event.tag, to_json(event)
        self._seq += 1
        self._hash = row_hash(self._hash, self._seq, kind.encode(), round_number, body.encode())
        self._pending.append((self._seq, kind, round_number, body, self._hash, b""))

    def commit(self) -> None:
        if self._pending:
            self._pending[-1] = (*self._pending[-1][:-1], self._key.sign(self._hash))
            with self._writing(), self._database:
                self._database.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", self._pending)
            self._pending.clear()

    def close(self) -> None:
        """SQLite leaves its log beside the file if a reader has it open, and the file alone must be whole."""
        with self._writing(), closing(self._database):
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            is_full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
            cause = "the disk is full" if is_full else f"{error}; the disk may be full"
            raise OSError(errno.ENOSPC if is_full else errno.EIO, cause, str(self._path)) from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._path}: not a readable journal ({error})") from None


def chained_rows(path: Path, after: Row | None = None) -> Iterator[Row]:
    """Every row, up to the first that breaks the chain, for which it raises `BadEventError`."""
    previous, seq = (after.hash, after.seq) if after else (b"", 0)
    with _reading(path) as database:
        try:
            rows = database.execute(f"{_SELECT} WHERE seq > ? ORDER BY seq", (seq if after else -math.inf,))
            for seq, row in enumerate(map(Row._make, rows), after.seq + 1 if after else 1):
                if row.seq != seq:
                    raise BadEventError(seq, "it is missing")
                if row.hash != row_hash(previous, seq, row.kind, row.round, row.body):
                    raise BadEventError(seq, "its content does not match the hash chain")
                previous = row.hash
                yield row
        except sqlite3.DatabaseError as error:
            raise BadEventError(seq + 1, f"the file is damaged ({error})") from None
    if not seq:
        raise UnfinishedError(1, "the journal is empty")


def signed_rows(path: Path) -> Iterator[Row]:
    """Those that hold a signature, or must. Their hashes are not checked."""
    with _reading(path) as database:
        kinds = "CAST(kind AS TEXT) IN ('run_started', 'heard', 'run_closed')"
        yield from map(
            Row._make, database.execute(f"{_SELECT} WHERE {kinds} OR length(CAST(signature AS BLOB)) ORDER BY seq")
        )


def last_hash(path: Path) -> bytes:
    """As it is stored, unchecked."""
    with _reading(path) as database:
        return b"".join(Row(*row).hash for row in database.execute(f"{_SELECT} ORDER BY seq DESC LIMIT 1"))


def round_rows(path: Path, number: int) -> list[Row]:
    """The run's start and one round's rows. Each is checked against the hash stored in the row before it."""
    with _reading(path) as database:
        query = f"{_SELECT} WHERE seq = 1 OR round = ? ORDER BY seq"
        rows = [Row(*row) for row in database.execute(query, (number,))]
        for row in rows:
            before = database.execute(f"{_SELECT} WHERE seq = ?", (row.seq - 1,)).fetchone()
            if row.hash != row_hash(Row(*before).hash if before else b"", *row[:4]):
                raise BadEventError(row.seq, "its content does not match the hash chain")
    if not rows or rows[0].seq != 1:
        raise BadEventError(1, "it is missing")
    return rows


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError(f"{path}: no such journal")
    # Without its log the file is complete, and `immutable` lets it be read from a read-only folder.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)) as database:
            [version] = database.execute("PRAGMA user_version").fetchone()
            if version != JOURNAL_VERSION:
                newer = f"the journal is of version {version}: upgrade arc-society"
                raise InputError(f"{path}: {newer if version > JOURNAL_VERSION else 'not a journal'}")
            yield database
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: not a readable journal ({error})") from None
