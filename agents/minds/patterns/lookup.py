"""Outputs that are one of a few fixed pictures, chosen by something about the input."""

from collections.abc import Iterator

from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.output_sizes import TOTALS
from agents.minds.synthesis.pictures import picture_of
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, Step
from dsl.ops import colours, geometry, logic, selection
from dsl.ops import objects as ops


def _is_lopsided(axis: Step) -> Expression:
    """1 if flipping changes the grid, and otherwise 0. A drawing may be symmetric and yet lie to one side."""
    differs = call(logic.no, call(logic.equal, INPUT, call(geometry.flip, INPUT, axis)))
    return call(
        colours.colour_total, call(logic.stack, call(logic.where, differs, 1), call(logic.filled, INPUT, 0))
    )


_WHOLE = call(ops.objects, INPUT, "whole")
_KEYS = (
    *TOTALS,
    *(call(role, INPUT) for role in (colours.commonest, colours.rarest, colours.dominant)),
    *(call(selection.object_total, call(ops.objects, INPUT, name)) for name in ("figures", "blocks", "gaps")),
    *(call(selection.of_first, call(ops.identity, _WHOLE, name)) for name in ("shape", "form")),
    *(call(selection.of_first, call(ops.symmetric, _WHOLE, axis)) for axis in AXES),
    *map(_is_lopsided, AXES[:2]),
    *(call(selection.of_first, call(ops.measure, _WHOLE, name)) for name in ("holes", "gaps", "square")),
)
# The numbers below were set by hand, and no measurement of any one of them is on record.

# A table fits almost any demonstrations, so its cases are dear. Less would let it outvote real rules.
_CASE_COST = 6.0
# A larger output is unlikely to be a fixed picture.
_MAX_CELLS = 36


def lookups(problem: Problem) -> Iterator[Finding]:
    """A table says little unless demonstrations repeat its cases, so each repeat lowers the cost."""
    if max(output.size for output in problem.outputs) > _MAX_CELLS:
        return
    pictures = [picture_of(output) for output in problem.outputs]
    # Pictures of several colours that never recur were drawn from their inputs.
    if len(set(pictures)) == len(pictures) > 1 and any(len(set(each.tobytes())) > 2 for each in problem.outputs):
        return
    for key in _KEYS:
        keys = problem.batch.values(key) or ()
        table = dict(zip(keys, pictures, strict=False))
        if keys and [table.get(value) for value in keys[: len(pictures)]] == pictures and table.keys() >= set(keys):
            pairs: list[Argument] = [part for case in table.items() for part in case]
            repeats = len(pictures) - len(table)
            yield Finding(
                call(selection.cases, key, *pairs), key.cost + _CASE_COST * (2 + len(table)) / (1 + repeats)
            )
