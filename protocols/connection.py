"""`connection.json`: all that an agent needs in order to take part in a run."""

import hmac
from pathlib import Path

from protocols.codec import MalformedError, from_json, to_json
from protocols.signing import WIRE_VERSION
from protocols.storage import write_atomically
from protocols.values import Bytes32, Count, Record


class Connection(Record, frozen=True):
    """`token` is the secret that admits agents; `work` is the society's budget for one task."""

    version: Count
    run: Bytes32
    token: Bytes32
    requests: str
    announcements: str
    market: str
    rules: str
    work: Count
    chain: str = "local"
    deadline_seconds: float = 120.0

    def save(self, path: Path) -> None:
        write_atomically(path, to_json(self).encode(), private=True)

    @classmethod
    def load(cls, path: Path) -> "Connection":
        connection = from_json(path.read_bytes(), cls)
        if connection.version != WIRE_VERSION:
            raise MalformedError(f"the run speaks wire version {connection.version}, not {WIRE_VERSION}")
        return connection


def admission(token: bytes, public_key: bytes) -> bytes:
    """Proof of holding the token. It serves one key only, so the journal can show it."""
    return hmac.digest(token, public_key, "sha256")
