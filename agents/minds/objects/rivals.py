"""Parts of a rule that the demonstrations cannot tell from others, though a test input can.

A test input is often more crowded than the demonstrations. Objects touch there that had lain apart, or the nearest
is no longer the one that was meant. The rule with the other part is then a rival answer.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from agents.minds.objects.partners import close_steps
from agents.minds.objects.scene import Scene
from agents.minds.search.problem import Problem
from dsl.language.expression import Expression, call
from dsl.language.values import Choice
from dsl.ops import motions, quantities, relations
from dsl.ops.objects import objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# What a rival costs more at least, so that the rule as it was found stays the first attempt.
_LEAST_EXTRA = 0.5
_SEGMENTATIONS = ("figures", "strokes", "blocks", "pieces", "colours", "clusters", "rectangles")
_HEADINGS = (motions.pointing, relations.toward, quantities.mainly, quantities.quadrant)


def replaced(whole: Expression, old: Expression, new: Expression) -> Expression:
    @cache
    def rebuilt(part: Expression) -> Expression:
        arguments = (rebuilt(each) if isinstance(each, Expression) else each for each in part.arguments)
        return new if part is old else Expression(part.operation, tuple(arguments))

    return rebuilt(whole)


def other_segmentations(problem: Problem, program: Expression) -> Iterator[tuple[Expression, float]]:
    """The program with a segmentation that cuts the demonstrations just as its own does, but not the tests."""
    shown = len(problem.outputs)

    def labels(found: Expression) -> list[bytes]:
        return [each.labels.tobytes() for each in problem.batch.values(found) or ()]

    for old in _parts(program):
        for name in _SEGMENTATIONS if old.operation.function is objects else ():
            own, others = labels(old), labels(new := call(objects, old.arguments[0], name))
            if own[:shown] == others[:shown] and own != others:
                yield replaced(program, old, new), _LEAST_EXTRA


def stand_ins(
    scene: Scene, action: Expression, test: Expression | None, helpful: Choice, most: int
) -> Iterator[tuple[Expression, Expression, float]]:
    """Each of the action's partners and headings, with another and what that costs more.

    The two agree for the `helpful` objects of the demonstrations, and not for those that the `test` chooses in the
    test inputs.
    """
    joined, shown = scene.joined, np.flatnonzero(helpful)
    asked = np.arange(scene.total, joined.count)
    asked = asked[joined[test][asked]] if test else asked
    for old in _parts(action):
        if old.operation.gives == "Partners" and old in scene.all_partners:
            others: Iterable[Expression] = scene.all_partners
        elif old.operation.function in _HEADINGS:
            others = _headings(scene)
        else:
            continue
        own, seen = joined[old][shown].tobytes(), {joined[old][asked].tobytes()}
        for new in sorted(others, key=lambda each: each.cost):
            scene.problem.meter.spend(3)
            values = joined[new]
            if len(seen) <= most and values[shown].tobytes() == own and values[asked].tobytes() not in seen:
                seen.add(values[asked].tobytes())
                yield old, new, max(_LEAST_EXTRA, (new.cost - old.cost) / 2)


def _headings(scene: Scene) -> list[Expression]:
    found = scene.found
    return [
        *(call(motions.pointing, found, pointer) for pointer in motions.POINTERS),
        *(call(relations.toward, found, partners) for partners in scene.partners),
        *(call(quantities.mainly, call(relations.onto, found, partners)) for partners in scene.partners),
        *close_steps(found, scene.close_partners),
    ]


def _parts(whole: Expression) -> list[Expression]:
    """Each once, the outer ones first."""
    parts = [whole]
    for part in parts:
        parts += [
            each for each in dict.fromkeys(part.arguments) if isinstance(each, Expression) and each not in parts
        ]
    return parts
