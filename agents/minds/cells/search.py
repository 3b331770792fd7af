"""The order in which the cell rules are tried."""

from collections.abc import Iterator

from agents.minds.cell_rules import CellTable, RuleLearner, Style
from agents.minds.cells.vocabulary import vocabulary
from agents.minds.enumeration import enumerate_programs
from agents.minds.mind import Mind, Trust
from agents.minds.patterns.tilings import parts, tilings
from agents.minds.problem import Finding, Problem
from agents.minds.workbench import Workbench
from dsl.language.expression import INPUT, Argument

# The symmetric learner's bitsets are eight times as long; this bounds their memory.
_MAX_SYMMETRIC_CELLS = 4_600
_CANVAS_SHARE = 0.25
_CANVASES = 3
_TRIALS: tuple[tuple[bool, Argument, Style], ...] = (
    (False, INPUT, Style()),
    (True, INPUT, Style()),
    (False, 0, Style()),
    (False, INPUT, Style(penalty=2.0, width=12)),
    (True, 0, Style()),
    (False, INPUT, Style(penalty=0.5, width=12)),
    (True, INPUT, Style(penalty=0.5, width=12)),
)


def search(problem: Problem) -> Iterator[Finding]:
    if problem.keeps_size:
        yield from _learn(problem)
        return
    bench = Workbench(problem)
    with problem.using(_CANVAS_SHARE):
        for expression in (*parts(problem), *tilings(problem)):
            yield from bench.offer(expression)
        yield from enumerate_programs(bench)
    for canvas in bench.nearest(_CANVASES):
        with problem.using(0.5):
            grids = problem.batch.values(canvas.expression) or ()
            yield from (finding.after(canvas.expression) for finding in _learn(problem.starting_from(grids)))


def _learn(problem: Problem) -> Iterator[Finding]:
    table, facts = CellTable(problem), vocabulary(problem.batch)
    learners: dict[bool, RuleLearner] = {}
    for symmetric, default, style in _TRIALS:
        if symmetric and table.cells > _MAX_SYMMETRIC_CELLS:
            continue
        if symmetric not in learners:
            learners[symmetric] = RuleLearner(table, facts, symmetric)
        if learned := learners[symmetric].learn(default, style):
            yield learned.finding


MIND = Mind(search, Trust(base=9.0, per_log_cost=2.8))
