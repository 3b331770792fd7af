"""Signed frames: the sender's key, an ed25519 signature, then the msgpack bytes that it covers."""

from pathlib import Path

from nacl.bindings import crypto_sign, crypto_sign_open
from nacl.exceptions import BadSignatureError
from nacl.public import SealedBox
from nacl.signing import SigningKey

from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.messages import Endorsement, Message
from protocols.storage import make_folder, write_atomically
from protocols.values import Bytes32, Count, Record

WIRE_VERSION = 1
MAX_REQUEST_BYTES = 1 << 20
MAX_BULLETIN_BYTES = 1 << 24
_KEY_BYTES = 32
_SIGNATURE_BYTES = 64
_HEADER_BYTES = _KEY_BYTES + _SIGNATURE_BYTES


class Envelope(Record, frozen=True, omit_defaults=True):
    """`run` is the broker's public key. `number` grows with each new request from one sender."""

    version: Count
    run: Bytes32
    number: Count
    message: Message
    endorsements: tuple[Endorsement, ...] = ()


class Letter(Record, frozen=True):
    """A message whose signature has been checked."""

    sender: bytes
    number: int
    message: Message
    endorsements: tuple[Endorsement, ...] = ()


class Key:
    """One process's identity."""

    def __init__(self, seed: bytes | None = None) -> None:
        self._signing_key = SigningKey(seed) if seed else SigningKey.generate()
        self.public = bytes(self._signing_key.verify_key)
        self._secret = bytes(self._signing_key) + self.public

    @classmethod
    def kept_in(cls, folder: Path) -> "Key":
        """The key in this folder, made on first use."""
        path = folder / "key"
        if not path.exists():
            make_folder(folder)
            write_atomically(path, bytes(SigningKey.generate()), private=True)
        return cls(path.read_bytes())

    def sign(self, data: bytes) -> bytes:
        return crypto_sign(data, self._secret)[:_SIGNATURE_BYTES]

    def unseal(self, data: bytes) -> bytes:
        return SealedBox(self._signing_key.to_curve25519_private_key()).decrypt(data)

    def curve_keys(self) -> tuple[bytes, bytes]:
        """The public and the secret key for CURVE."""
        secret = self._signing_key.to_curve25519_private_key()
        return bytes(secret.public_key), bytes(secret)

    def frame(self, run: bytes, number: int, message: Message, endorsements: tuple[Endorsement, ...] = ()) -> bytes:
        payload = to_msgpack(Envelope(WIRE_VERSION, run, number, message, endorsements))
        return self.public + crypto_sign(payload, self._secret)


def is_signed(public_key: bytes, data: bytes, signature: bytes) -> bool:
    if len(public_key) != _KEY_BYTES or len(signature) != _SIGNATURE_BYTES:
        return False
    try:
        crypto_sign_open(signature + data, public_key)
    except BadSignatureError:
        return False
    return True


def is_frame_signed(frame: bytes) -> bool:
    return is_signed(frame[:_KEY_BYTES], frame[_HEADER_BYTES:], frame[_KEY_BYTES:_HEADER_BYTES])


def open_frame(frame: bytes, run: bytes) -> Letter:
    """Checks the signature before anything is parsed."""
    if not is_frame_signed(frame):
        raise MalformedError("the message's signature is wrong")
    return read_frame(frame, run)


def read_frame(frame: bytes, run: bytes) -> Letter:
    """Skips the signature, for frames that were checked when they arrived."""
    envelope = from_msgpack(frame[_HEADER_BYTES:], Envelope)
    if envelope.version != WIRE_VERSION:
        raise MalformedError(f"the message is of wire version {envelope.version}, not {WIRE_VERSION}")
    if envelope.run != run:
        raise MalformedError("the message belongs to another run")
    return Letter(frame[:_KEY_BYTES], envelope.number, envelope.message, envelope.endorsements)
