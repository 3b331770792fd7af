"""A skill as it is stored. Nothing here needs the language loaded."""

from string import Template
from typing import Annotated

from msgspec import Meta, Struct

PARAMETERS = ("a", "b", "c")
MAX_SKILLS = 64


class Use(Struct, frozen=True):
    """`task` is a place in the library's list of solved tasks."""

    task: Annotated[int, Meta(ge=0)]
    arguments: tuple[str, ...]


class Skill(Struct, frozen=True):
    """`steps` is a program with `$a`, `$b` and `$c` for its parameters, whose types are `takes`."""

    name: Annotated[str, Meta(pattern=r"^\w+\Z", max_length=100)]
    steps: str
    takes: Annotated[tuple[str, ...], Meta(max_length=len(PARAMETERS))]
    uses: Annotated[tuple[Use, ...], Meta(min_length=2)]

    def label(self, arguments: tuple[str, ...]) -> str:
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name

    def spelled_out(self, arguments: tuple[str, ...]) -> str:
        return Template(self.steps).safe_substitute(dict(zip(PARAMETERS, arguments, strict=False)))
