"""Records to and from bytes: msgpack on the bus, JSON in files. Decoding checks every type and bound."""

from typing import Any, TypeVar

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
        return msgspec.convert(msgpack.unpackb(data), kind, builtin_types=(bytes,), dec_hook=_from_wire_value)
    except (ValueError, msgspec.ValidationError) as error:
        raise MalformedError(str(error) or "not msgpack") from error


def to_json(record: object) -> str:
    return msgspec.json.encode(record, enc_hook=_to_json_value).decode()


def to_plain(record: object) -> Any:
    """What its JSON would be read as."""
    return msgspec.json.decode(to_json(record))


def from_json(text: str | bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind, dec_hook=_from_json_value)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise MalformedError(str(error)) from error


def _to_wire_value(value: Amount | PackedGrid) -> str | bytes:
    return str(value) if isinstance(value, Amount) else value[:]


def _from_wire_value(kind: type, value: object) -> Any:
    return Amount.parse(value) if kind is Amount else PackedGrid.checked(value)


def _to_json_value(value: Amount | PackedGrid) -> str:
    return str(value) if isinstance(value, Amount) else value.canonical()


def _from_json_value(kind: type, value: object) -> Any:
    return Amount.parse(value) if kind is Amount else PackedGrid.from_canonical(value)
