"""An invite: the file that lets one agent on another machine into a host's runs."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from protocols.signing import Key
from protocols.sockets import Socket
from protocols.values import Bytes32, Name, Record

ADDRESS_PATTERN = r"\A(?P<host>[A-Za-z0-9][A-Za-z0-9._-]{0,252}|\[[0-9A-Fa-f:.]{2,45}\]):(?P<port>[0-9]{1,5})\Z"
HELLO = b"hello"
WELCOME = b"welcome"
REFUSED = b"refused"
# How soon a cut is noticed, against dropping a slow link. Not measured.
_HEARTBEAT_MILLISECONDS = 2000
_HEARTBEATS_MISSED = 5


class Invite(Record, frozen=True):
    """`gate` is the host's CURVE public key. `seed` is the secret from which the agent's keys come."""

    version: Literal[1]
    name: Name
    address: Annotated[str, Meta(pattern=ADDRESS_PATTERN)]
    gate: Bytes32
    seed: Bytes32

    @property
    def key(self) -> Key:
        return Key(self.seed)


def host_and_port(address: str) -> tuple[str, int] | None:
    found = re.match(ADDRESS_PATTERN, address)
    return (found["host"].strip("[]"), int(found["port"])) if found and int(found["port"]) < 1 << 16 else None


def endpoint(address: str) -> str:
    return f"tcp://{address}"


def keep_alive(socket: Socket) -> None:
    """Without heartbeats, TCP would take many minutes to notice a cut."""
    socket.heartbeat_ivl = _HEARTBEAT_MILLISECONDS
    socket.heartbeat_timeout = _HEARTBEATS_MISSED * _HEARTBEAT_MILLISECONDS
