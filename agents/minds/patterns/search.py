"""Whole-grid candidates, each kind tried only where the shapes allow it."""

from collections.abc import Iterator

from agents.minds.cell_rules import Style
from agents.minds.cells.search import plain_rules
from agents.minds.mind import Mind
from agents.minds.object_facts import fact
from agents.minds.patterns.lookup import lookups
from agents.minds.patterns.mending import continuations, images, repairs
from agents.minds.patterns.tilings import assemblies, panel_grids, parts, tilings
from agents.minds.predicates import Kind
from agents.minds.problem import Finding, Problem
from agents.minds.workbench import Workbench
from dsl.language.expression import INPUT

_STYLES = (Style(max_cost=60), Style(penalty=0.5, max_cost=60))


def search(problem: Problem) -> Iterator[Finding]:
    bench = Workbench(problem)
    yield from bench.offer(INPUT)
    for candidates in (parts, tilings, panel_grids, repairs, continuations, images, assemblies):
        for expression in candidates(problem):
            yield from bench.offer(expression)
    yield from lookups(problem)
    yield from (Finding(layer.expression, layer.expression.cost) for layer in bench.nearest(2))
    yield from bench.combine(
        _STYLES, [fact(part, Kind.COLOUR, reference=True) for part in list(parts(problem))[:9]]
    )


MIND = Mind(search, (3.9, -2.4, 0.1, -1.3, -1.6, -2.1, -1.1, 0.6, 0.8), finishers=(plain_rules,))
