"""The small value types that every message is built from, with their bounds."""

import re
from functools import cache
from typing import Annotated

import msgspec
from msgspec import Meta

UNIT_BPS = 10_000
MAX_TEXT_CHARS = 16_000
NAME_PATTERN = r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,31}\Z"
BROKER_NAME = "broker"
_AMOUNT = re.compile(r"-?[0-9]{1,39}")

Name = Annotated[str, Meta(pattern=NAME_PATTERN)]
Bytes32 = Annotated[bytes, Meta(min_length=32, max_length=32)]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Bps = Annotated[int, Meta(ge=0, le=UNIT_BPS)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Text = Annotated[str, Meta(max_length=MAX_TEXT_CHARS)]


class Amount(int):
    """Money. It is written as a decimal string, because msgpack stops at 64 bits."""

    @classmethod
    def parse(cls, text: object) -> "Amount":
        if not isinstance(text, str) or not _AMOUNT.fullmatch(text):
            raise ValueError("an amount is a decimal string of at most 39 digits")
        return cls(text)


class Record(msgspec.Struct, frozen=True):
    """An immutable value that can be sent and journalled."""


def _snake_case(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Variant(Record, frozen=True, tag=_snake_case):
    """A record that is one of several kinds, told apart by its `type` field."""

    @property
    def tag(self) -> str:
        return _tag_of(type(self))


@cache
def _tag_of(kind: type[Variant]) -> str:
    return str(kind.__struct_config__.tag)


def clip(text: str) -> str:
    """Any string as a valid `Text`."""
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= MAX_TEXT_CHARS else text[: MAX_TEXT_CHARS - 1] + "…"
