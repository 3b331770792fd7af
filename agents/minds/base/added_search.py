"""The search that every mind begins with when a plug-in has added operations.

It tries each one alone, before and after each turn of the square, and in pairs. The nearest results are near
misses, which the mind's own finishers go on from. Longer compositions are left to the enumeration.
"""

from collections.abc import Iterator

from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.added import added_steps
from agents.minds.synthesis.candidate_pool import CandidatePool
from dsl.language.expression import INPUT, call
from dsl.language.values import AXES
from dsl.ops.geometry import flip, rotate
from dsl.programs.stages import followed_by

# The most of a mind's work that this may take. More serves many or slow operations, at the cost of tasks that need
# none. Chosen by hand.
_SHARE = 0.3
_TURNS = (*(call(flip, INPUT, axis) for axis in AXES), *(call(rotate, INPUT, quarters) for quarters in (1, 2, 3)))


def added_search(problem: Problem) -> Iterator[Finding]:
    steps, pool = added_steps(problem), CandidatePool(problem)
    with problem.using(_SHARE):
        turned = (followed_by(*pair) for step in steps for turn in _TURNS for pair in ((step, turn), (turn, step)))
        paired = (followed_by(first, second) for first in steps for second in steps)
        for expressions in (steps, turned, paired):
            for expression in expressions:
                yield from pool.offer(expression)
    yield from pool.near_misses()
