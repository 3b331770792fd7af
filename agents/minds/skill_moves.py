"""A library's skills as steps that a search can take."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

from dsl.language.expression import Argument, Expression, text_of
from dsl.language.programs import parse_program
from dsl.skills.skill import Skill

_MAX_VERSIONS = 48
_BASE_COST = 0.5
_COST_PER_BIT = 0.3

_parsed = lru_cache(maxsize=1 << 12)(parse_program)


def versions(
    skills: Sequence[Skill], choices: Mapping[str, Sequence[Argument]]
) -> Iterator[tuple[float, str, Expression]]:
    """The cost, label and steps of each skill with each list of arguments. What was used less costs more."""
    all_uses = sum(len(skill.uses) for skill in skills)
    for skill in skills:
        seen = list(dict.fromkeys(use.arguments for use in skill.uses))
        columns = [
            list(dict.fromkeys([*(arguments[place] for arguments in seen), *map(text_of, choices.get(kind, ()))]))
            for place, kind in enumerate(skill.takes)
        ]
        lists = list(product(*columns)) if math.prod(map(len, columns)) <= _MAX_VERSIONS else seen[:_MAX_VERSIONS]
        cost = _BASE_COST + _COST_PER_BIT * math.log2(len(lists) * all_uses / len(skill.uses))
        yield from ((cost, skill.label(arguments), _parsed(skill.spelled_out(arguments))) for arguments in lists)
