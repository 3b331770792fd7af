"""All that an agent needs in order to take part in a run: `connection.json`, or a gate's welcome."""

import hmac
from pathlib import Path

from msgspec import field

from protocols.codec import MalformedError, from_json, to_json
from protocols.signing import WIRE_VERSION
from protocols.storage import write_atomically
from protocols.values import Bytes32, Count, Record


class Terms(Record, frozen=True, kw_only=True):
    """`run` is the broker's public key, and `work` the society's budget for one task.

    `rules` names the built-in rules whose form of bid applies, which is all that a bidder must know. `rules_name`
    is the full label of the rules in force, and `rules_parameters` their numbers.
    """

    version: Count
    run: Bytes32
    market: str
    rules: str
    work: Count
    chain: str = "local"
    deadline_seconds: float = 120.0
    rules_name: str = ""
    rules_parameters: dict[str, int] = field(default_factory=dict)
    allocation: str = "shares"

    def check_version(self) -> None:
        if self.version != WIRE_VERSION:
            raise MalformedError(f"the run speaks wire version {self.version}, not {WIRE_VERSION}")


class Welcome(Terms, frozen=True, kw_only=True):
    """What a gate tells an invited agent."""

    admission: Bytes32


class Connection(Terms, frozen=True, kw_only=True):
    """`token` is the secret that admits agents."""

    token: Bytes32
    requests: str
    announcements: str

    def save(self, path: Path) -> None:
        write_atomically(path, to_json(self).encode(), private=True, durable=False)

    @classmethod
    def load(cls, path: Path) -> "Connection":
        connection = from_json(path.read_bytes(), cls)
        connection.check_version()
        return connection

    def welcome(self, public_key: bytes, name: str = "") -> Welcome:
        terms = {name: getattr(self, name) for name in Terms.__struct_fields__}
        return Welcome(**terms, admission=admission(self.token, public_key, name))


def admission(token: bytes, public_key: bytes, name: str = "") -> bytes:
    """Proof of holding the token. It serves one key only, so the journal can show it; and a guest's one name."""
    return hmac.digest(token, public_key + name.encode(), "sha256")


def is_admitted(proof: bytes, token: bytes, public_key: bytes, name: str = "") -> bool:
    """With no `name`, only an agent on the run's own machine is."""
    return any(hmac.compare_digest(proof, admission(token, public_key, each)) for each in ("", name))
