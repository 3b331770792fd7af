"""Local rules that are repeated until nothing changes: floods, paths and other things that grow."""

from collections.abc import Iterator

from agents.minds.cells.vocabulary import local_facts
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding, Problem
from dsl.grid import Grid, same
from dsl.language.expression import INPUT, Expression, call
from dsl.ops.forms import until_stable
from dsl.ops.logic import stack

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Each try learns one rule afresh, so these trade longer growth rules against work.
_MAX_TRIES = 8
_MAX_SETBACKS = 3
# Narrow, since it is run again and again; and it favours short rules, since a mistake spreads when repeated.
_BEAM = BeamSettings(penalty=1.5, width=4)


def growth(problem: Problem, symmetric: bool) -> Iterator[Finding]:
    """A rule must make progress on the grids grown so far, and leave the finished outputs alone.

    One that goes wrong when repeated is dropped, and the last sound state that it reached joins the lessons.
    """
    outputs, rules, cost, setbacks = problem.outputs, list[Expression](), 2.0, 0
    grown, extra_pairs = problem.inputs[: len(outputs)], [(output, output) for output in outputs]
    for _ in range(_MAX_TRIES):
        before, after = zip(*zip(grown, outputs, strict=True), *extra_pairs, strict=True)
        learner = RuleLearner(CellTable(Problem(before, after, problem.meter)), local_facts(), symmetric)
        rule = next(learner.rules(INPUT, _BEAM), None)
        if rule is None:
            return
        step = call(stack, *rules, rule.layer, INPUT)
        reached, is_sound = _repeat(problem, step, grown)
        if is_sound:
            rules, cost, grown = [*rules, rule.layer], cost + rule.cost, reached
            if problem.is_solved_by(grown):
                yield Finding(call(until_stable, step), cost)
                return
        elif (setbacks := setbacks + 1) > _MAX_SETBACKS:
            return
        else:
            extra_pairs += zip(reached, outputs, strict=True)


def _repeat(problem: Problem, step: Expression, grids: tuple[Grid, ...]) -> tuple[tuple[Grid, ...], bool]:
    """The last grids in which every change was right, and whether they are stable."""
    while True:
        stepped = problem.starting_from(grids).batch.values(step)
        assert stepped
        if all(map(same, stepped, grids)):
            return grids, True
        if any(
            ((new != old) & (new != output)).any()
            for old, new, output in zip(grids, stepped, problem.outputs, strict=True)
        ):
            return grids, False
        grids = stepped
