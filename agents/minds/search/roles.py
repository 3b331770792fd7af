"""Colours that are known by what they are not."""

from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.ops import colours


def other_colours(problem: Problem) -> list[Expression]:
    """The commonest colour but for one that all the inputs share, such as that of a marker."""
    return [call(colours.commonest, call(colours.without, INPUT, each)) for each in problem.shared_colours[:2]]
