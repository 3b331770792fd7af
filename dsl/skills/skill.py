"""A skill as it is stored. Nothing here needs the language loaded."""

from string import Template
from typing import Annotated

from msgspec import Meta, Struct

# More parameters and more skills shorten more programs, and give a search more to try at every step. Both were
# chosen by hand, not measured.
PARAMETERS = ("a", "b", "c")
MAX_SKILLS = 64
# These bound the text that filling in a skill can make. The longest literal is a picture of a whole grid.
_Steps = Annotated[str, Meta(max_length=32_000)]
_Literal = Annotated[str, Meta(max_length=1000)]


class Use(Struct, frozen=True):
    """`task` is a place in the library's list of solved tasks."""

    task: Annotated[int, Meta(ge=0)]
    arguments: tuple[_Literal, ...]


class Skill(Struct, frozen=True):
    """`steps` is a program with `$a`, `$b` and `$c` for its parameters, whose types are `takes`."""

    name: Annotated[str, Meta(pattern=r"^\w+\Z", max_length=100)]
    steps: _Steps
    takes: Annotated[tuple[str, ...], Meta(max_length=len(PARAMETERS))]
    uses: Annotated[tuple[Use, ...], Meta(min_length=2)]

    def label(self, arguments: tuple[str, ...]) -> str:
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name

    def spelled_out(self, arguments: tuple[str, ...]) -> str:
        return Template(self.steps).safe_substitute(dict(zip(PARAMETERS, arguments, strict=False)))
