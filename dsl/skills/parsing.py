"""A skill with its arguments, as an expression."""

from functools import lru_cache

from dsl.inputs import InputError, inside
from dsl.language.checking import type_of
from dsl.language.expression import ADDED, Expression, Operation
from dsl.language.types import Type
from dsl.programs.parsing import parse_expression
from dsl.programs.stages import stages
from dsl.skills.skill import Skill


def parse_skill(skill: Skill, arguments: tuple[str, ...]) -> Expression:
    with inside(f"skill {skill.name}"):
        return _parse_steps(skill.spelled_out(arguments), *ADDED)


def usable_steps(skill: Skill, arguments: tuple[str, ...]) -> Expression | None:
    """None if these arguments do not suit it."""
    try:
        return _parse_steps(skill.spelled_out(arguments), *ADDED)
    except InputError:
        return None


@lru_cache(maxsize=1 << 12)
def _parse_steps(text: str, *_added: Operation) -> Expression:
    """The same text means something else under other plug-ins."""
    steps = parse_expression(text)
    if (kind := type_of(steps)) is not Type.GRID:
        raise InputError(f"it gives {kind.value}, not a grid")
    if not stages(steps):
        raise InputError("it has no steps")
    return steps
