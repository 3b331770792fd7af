"""A host's guest list: a folder with the gate's key, and a file with the public key of each invited agent."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nacl.signing import VerifyKey

from protocols.invite import Invite
from protocols.signing import Key
from protocols.storage import make_folder, write_atomically

_SUFFIX = ".guest"


@dataclass(frozen=True)
class Guest:
    name: str
    key: bytes

    @property
    def curve_key(self) -> bytes:
        return bytes(VerifyKey(self.key).to_curve25519_public_key())


@dataclass(frozen=True)
class GuestList:
    folder: Path

    def gate_keys(self) -> tuple[bytes, bytes]:
        """The public and the secret one, made on first use."""
        make_folder(self.folder, 0o700)
        return Key.kept_in(self.folder).curve_keys()

    def invite(self, name: str, address: str) -> Invite:
        """It serves once it is added."""
        return Invite(1, name, address, self.gate_keys()[0], secrets.token_bytes(32))

    def add(self, invite: Invite) -> None:
        write_atomically(self._file(invite.name), invite.key.public.hex().encode() + b"\n")

    def revoke(self, name: str) -> None:
        self._file(name).unlink()

    def guests(self) -> list[Guest]:
        """A file that holds no key admits nobody."""
        found = []
        for file in sorted(self.folder.glob(f"*{_SUFFIX}")):
            with suppress(OSError, ValueError, RuntimeError):
                if (guest := Guest(file.stem, bytes.fromhex(file.read_text("ascii")))).curve_key:
                    found.append(guest)
        return found

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}{_SUFFIX}"
