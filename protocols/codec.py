"""Records to and from bytes: msgpack on the bus, JSON in files. Decoding checks every type and bound."""

from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import msgpack
import msgspec

from protocols.grids import PackedGrid
from protocols.values import Amount

T = TypeVar("T")


class MalformedError(ValueError):
    """Bytes that are not the record that they should be."""


def to_msgpack(record: object) -> bytes:
    plain = msgspec.to_builtins(record, builtin_types=(bytes,), enc_hook=_to_wire_value)
    packed: bytes = msgpack.packb(plain)
    return packed


def from_msgpack(data: bytes, kind: type[T]) -> T:
    try:
        return cast(T, _wire_decoder(cast(Hashable, kind)).decode(data))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise MalformedError(str(error)) from error


def to_json(record: object) -> str:
    return msgspec.json.encode(record, enc_hook=_to_json_value).decode()


def to_plain(record: object) -> Any:
    """What its JSON would be read as."""
    return msgspec.json.decode(to_json(record))


def from_json(text: str | bytes, kind: type[T]) -> T:
    try:
        return cast(T, _json_decoder(cast(Hashable, kind)).decode(text))
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise MalformedError(str(error)) from error


@cache
def _wire_decoder(kind: Any) -> "msgspec.msgpack.Decoder[Any]":
    return msgspec.msgpack.Decoder(kind, dec_hook=_from_wire_value)


@cache
def _json_decoder(kind: Any) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(kind, dec_hook=_from_json_value)


def _to_wire_value(value: Amount | PackedGrid) -> str | bytes:
    return str(value) if isinstance(value, Amount) else value[:]


def _from_wire_value(kind: type, value: object) -> Any:
    return Amount.parse(value) if kind is Amount else PackedGrid.checked(value)


def _to_json_value(value: Amount | PackedGrid | Path) -> str:
    return value.canonical() if isinstance(value, PackedGrid) else str(value)


def _from_json_value(kind: type, value: object) -> Any:
    if kind is PackedGrid:
        return PackedGrid.from_canonical(value)
    return Amount.parse(value) if kind is Amount else kind(value)
