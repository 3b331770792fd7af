"""A library's skills as steps that a search can take."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from dsl.language.expression import Argument, Expression, text_of
from dsl.skills.parsing import usable_steps
from dsl.skills.skill import Skill

# The numbers below were set by hand, and no measurement of any one of them is on record.

# The most argument lists for a skill, and values for an argument. Each version is a move that takes work.
_MAX_VERSIONS = 64
_MAX_VALUES = 8
# Less makes skills cheaper than the plain operations, and so tried sooner.
_COST_PER_BIT = 0.3
# Any run of steps recurs once by chance, so the first uses count for little.
_CHANCE_USES = 1.8
# The uses that all unseen arguments share. More lets a skill stray further from how it was used.
_UNSEEN_USES = 1.0


def versions(
    skills: Sequence[Skill], choices: Mapping[str, Sequence[Argument]]
) -> Iterator[tuple[float, str, Expression]]:
    """The cost, label and steps of each skill with its likeliest arguments. What was used less costs more."""
    all_uses = sum(len(skill.uses) for skill in skills)
    for skill in skills:
        columns = [_values(skill, place, choices.get(kind, ())) for place, kind in enumerate(skill.takes)]
        probs = {
            arguments: math.prod(column[value] for column, value in zip(columns, arguments, strict=True))
            for arguments in product(*columns)
        }
        for arguments in heapq.nlargest(_MAX_VERSIONS, probs, probs.__getitem__):
            bits = -math.log2(probs[arguments] * (len(skill.uses) - _CHANCE_USES) / all_uses)
            if steps := usable_steps(skill, arguments):
                yield _COST_PER_BIT * bits, skill.label(arguments), steps


def _values(skill: Skill, place: int, choices: Sequence[Argument]) -> dict[str, float]:
    """The chance of each argument. Which colours other puzzles used says nothing about this one."""
    seen = (use.arguments[place] for use in skill.uses if skill.takes[place] != "Colour")
    counts: dict[str, float] = dict(Counter(seen))
    for text in map(text_of, choices):
        counts[text] = counts.get(text, 0) + _UNSEEN_USES / len(choices)
    total = sum(counts.values())
    return {text: counts[text] / total for text in heapq.nlargest(_MAX_VALUES, counts, counts.__getitem__)}
