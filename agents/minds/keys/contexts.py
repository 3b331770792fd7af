"""Puzzles in which something about each grid, such as a marker's colour or corner, chooses what is done to it.

Whole-grid programs are enumerated as usual, and each is noted with the demonstrations that it gets right. A context
sorts the demonstrations into cases, and gives a finding once every case has a program.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product

from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.candidate_pool import CandidatePool, Result
from agents.minds.synthesis.enumeration import enumerate_programs
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, DIAGONAL, STRAIGHT
from dsl.ops import colours, geometry, normal_forms, resizing, selection
from dsl.ops import objects as ops

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# For the enumeration, which follows only if a plain program solves some demonstration.
_MOST_WORK = 40_000
# What having cases costs, shared among the demonstrations that repeat one and so confirm it.
_CASES_COST = 9.0
# And each case besides, since a context with many values fits by chance.
_CASE_COST = 2.5


def by_context(problem: Problem) -> Iterator[Finding]:
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    if len(problem.outputs) < 3 or not all({*after.tobytes()} <= {0, *before.tobytes()} for before, after in pairs):
        return
    with suppress(_EnoughError):
        pool = _Cases(problem)
        for program in _plain_programs():
            yield from pool.offer(program)
        if pool.has_a_case:
            yield from enumerate_programs(pool)


@cache
def _plain_programs() -> list[Expression]:
    stepping = (geometry.shift, geometry.roll, geometry.fall, geometry.half, resizing.unfold)
    programs = [
        INPUT,
        *(call(geometry.flip, INPUT, axis) for axis in AXES),
        *(call(geometry.rotate, INPUT, quarters) for quarters in (1, 2, 3)),
        *(call(operation, INPUT, step) for operation, step in product(stepping, STRAIGHT)),
        *(call(geometry.half, INPUT, corner) for corner in DIAGONAL),
        *(call(resizing.tile, INPUT, *counts) for counts in product((1, 2, 3), repeat=2)),
        *(call(resizing.scale, INPUT, factor) for factor in (2, 3)),
        *(call(operation, INPUT) for operation in (geometry.crop, colours.negative, colours.exchanged)),
    ]
    return sorted(programs, key=lambda program: program.cost)


class _EnoughError(Exception):
    """Ends the enumeration."""


class _Cases(CandidatePool):
    """A set of demonstrations is a number with a bit for each."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._solvers: dict[int, Expression] = {}
        self._waiting: list[tuple[Expression, dict[int, int]]] | None = None
        self._deadline = problem.meter.count.work + _MOST_WORK
        self._wanted = [(output.shape, output.tobytes()) for output in problem.outputs]

    @property
    def has_a_case(self) -> bool:
        return any(program is not INPUT for program in self._solvers.values())

    def examine(self, expression: Expression, result: Result) -> list[Finding]:
        (shapes, cells), solved, start = result, 0, 0
        for index, (shape, wanted) in enumerate(zip(shapes, self._wanted, strict=False)):
            solved |= ((shape, cells[start : (start := start + shape[0] * shape[1])]) == wanted) << index
        self.problem.meter.spend(2 + len(shapes))
        if self.problem.meter.count.work > self._deadline or solved.bit_count() == len(self._wanted):
            raise _EnoughError
        if not solved or solved in self._solvers:
            return []
        self._solvers[solved] = expression
        if self._waiting is None:
            self._waiting = list(_contexts(self.problem))
        findings = [self._finding(*each) for each in self._waiting]
        self._waiting = [each for each, finding in zip(self._waiting, findings, strict=True) if not finding]
        return [finding for finding in findings if finding]

    def _finding(self, context: Expression, cases: dict[int, int]) -> Finding | None:
        table: list[Argument] = []
        programs = set()
        for value, members in cases.items():
            program = next((each for solved, each in self._solvers.items() if solved & members == members), None)
            if program is None:
                return None
            table += [value, program]
            programs.add(program)
        cost = context.cost + sum(each.cost for each in programs) + _CASE_COST * len(cases)
        return Finding(
            call(selection.cases, context, *table), cost + _CASES_COST / (len(self._wanted) - len(cases) + 0.5)
        )


def _contexts(problem: Problem) -> Iterator[tuple[Expression, dict[int, int]]]:
    """Numbers of a grid, each with the demonstrations that have each value. A test has none that is new."""
    roles = [call(role, INPUT) for role in (colours.rarest, colours.commonest, colours.second_commonest)]
    whole = call(ops.objects, INPUT, "whole")
    marked: list[Argument] = [*problem.shared_colours, roles[0]]
    options = [
        *roles,
        *(call(colours.dominant, call(geometry.corner, INPUT, corner, 1, 1)) for corner in DIAGONAL),
        call(colours.dominant, call(geometry.middle, INPUT, 1, 1)),
        *(call(count, INPUT) for count in (colours.colour_total, normal_forms.lying, normal_forms.with_grain)),
        call(selection.object_total, call(ops.objects, INPUT, "figures")),
        *(call(selection.of_first, call(ops.symmetric, whole, axis)) for axis in AXES[:2]),
    ]
    for marks in (call(colours.only, INPUT, colour) for colour in marked):
        shape = call(selection.of_first, call(ops.identity, call(ops.objects, marks, "whole"), "shape"))
        options += [call(normal_forms.marked_side_up, marks, INPUT), call(colours.cell_total, marks), shape]
    for context in options:
        values, cases = problem.batch.values(context) or (), defaultdict[int, int](int)
        for index, value in enumerate(values[: len(problem.outputs)]):
            cases[int(value)] |= 1 << index
        if len(cases) > 1 and cases.keys() >= set(values):
            yield context, cases
