"""The skill library's file: the skills, and the solved tasks that they came from."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from dsl.inputs import InputError, inside, read_text
from dsl.skills.skill import MAX_SKILLS, Skill
from dsl.task import MAX_DEMONSTRATIONS
from protocols.codec import MalformedError, from_json, to_json
from protocols.grids import PackedGrid
from protocols.values import Record, Text

# So many tasks of ARC's usual size stay well within the limit on a file.
MAX_SOLVED = 2000


class SolvedTask(Record, frozen=True):
    task: str
    program: Text
    demonstrations: Annotated[
        tuple[tuple[PackedGrid, PackedGrid], ...], Meta(min_length=1, max_length=MAX_DEMONSTRATIONS)
    ]


class Library(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1]
    skills: Annotated[tuple[Skill, ...], Meta(max_length=MAX_SKILLS)]
    solved: Annotated[tuple[SolvedTask, ...], Meta(max_length=MAX_SOLVED)]

    @classmethod
    def read(cls, path: Path) -> "Library":
        with inside(path):
            try:
                library = from_json(read_text(path).encode(), cls)
            except MalformedError as error:
                raise InputError(f"not a skill library: {error}") from None
            for skill in library.skills:
                if any(
                    use.task >= len(library.solved) or len(use.arguments) != len(skill.takes) for use in skill.uses
                ):
                    raise InputError(f"skill {skill.name}: a use names no solved task, or has the wrong arguments")
            return library

    def as_bytes(self) -> bytes:
        return msgspec.json.format(to_json(self).encode(), indent=1) + b"\n"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.as_bytes()).hexdigest()


EMPTY_LIBRARY = Library(version=1, skills=(), solved=())
