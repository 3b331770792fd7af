"""The order in which the cell rules are tried."""

from collections.abc import Iterator

from agents.minds.cell_rules import CellTable, RuleLearner, Style
from agents.minds.cells.vocabulary import vocabulary
from agents.minds.mind import Mind, Trust
from agents.minds.problem import Finding, Problem
from dsl.language.expression import INPUT, Argument

# The symmetric learner's bitsets are eight times as long; this bounds their memory.
_MAX_SYMMETRIC_CELLS = 4_600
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
    if not problem.keeps_size:
        return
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
