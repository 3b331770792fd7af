"""A helper's answer to a sub-task. It is as good as the hirer's bid, so only the hirer can read it."""

from typing import Annotated

from msgspec import Meta
from nacl.exceptions import CryptoError
from nacl.public import SealedBox
from nacl.signing import VerifyKey

from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.grids import PackedGrid
from protocols.signing import Key
from protocols.values import Bps, Record, Text


class Offer(Record, frozen=True):
    grid: PackedGrid
    confidence_bps: Bps
    program: Text = ""


class Parcel(Record, frozen=True):
    """Offers for each test input, best first."""

    offers: tuple[Annotated[tuple[Offer, ...], Meta(max_length=2)], ...]


def seal_parcel(parcel: Parcel, public_key: bytes) -> bytes:
    return bytes(SealedBox(VerifyKey(public_key).to_curve25519_public_key()).encrypt(to_msgpack(parcel)))


def open_parcel(data: bytes, key: Key) -> Parcel:
    try:
        return from_msgpack(key.unseal(data), Parcel)
    except CryptoError:
        raise MalformedError("the parcel is not sealed to this key") from None
