"""Enumerate, then combine what was found; and again with the rest of the work."""

from collections.abc import Iterator

from agents.minds.cell_rules import Style
from agents.minds.enumeration import enumerate_programs
from agents.minds.mind import Mind, Trust
from agents.minds.problem import Finding, Problem
from agents.minds.workbench import Workbench

_STYLES = (Style(width=3, depth=2, max_cost=70), Style(penalty=2.0, width=3, depth=2, max_cost=70))
_ENUMERATION_SHARE = 0.7


def search(problem: Problem) -> Iterator[Finding]:
    bench = Workbench(problem)
    with problem.using(_ENUMERATION_SHARE):
        yield from enumerate_programs(bench)
    yield from bench.combine(_STYLES)


MIND = Mind(search, Trust(base=8.0, per_log_cost=2.8))
