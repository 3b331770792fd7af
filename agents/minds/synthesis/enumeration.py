"""Programs from the operations' own declarations, cheapest first, keeping one for each distinct result.

This is bottom-up enumeration with observational equivalence. A move is an operation with all its arguments chosen
but one. A priority queue holds, for each expression so far, the cheapest move that it has not yet tried. A result
that an earlier expression gave on all the inputs is dropped, and any other joins the queue, at its parent's
priority plus the move's cost. The learned prior sets the moves' costs, and a result that is nearer the outputs, or
novel, gets a discount.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, product
from operator import attrgetter
from statistics import fmean

from agents.minds.search.problem import Finding, Problem
from agents.minds.skills.moves import versions
from agents.minds.synthesis.added import added_steps
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.novelty import Novelty
from agents.minds.synthesis.output_sizes import TOTALS, predicted_sizes
from dsl.language.evaluation import Batch, Values
from dsl.language.expression import INPUT, Argument, Expression, Operation, call, cost_of
from dsl.language.values import AXES, DIAGONAL, DIRECTIONS, DOWN, RIGHT, STRAIGHT
from dsl.ops import all_operations, colours, painting, selection
from dsl.programs.stages import stages

# What a family's operations cost beyond their own, when the output keeps the input's size and when it does not.
# They were set by hand, and a learned prior replaces them. Only these families are enumerated.
_FAMILY_COSTS = {
    "geometry": (0.3, 0.0),
    "resizing": (1.5, 0.0),
    "painting": (0.0, 1.5),
    "panels": (0.3, 0.0),
    "selection": (0.3, 0.0),
    "colours": (0.0, 0.5),
    "symmetry": (0.5, 2.0),
    "objects": (0.3, 0.0),
}
_FIXED_CHOICES: Mapping[str, Sequence[Argument]] = {
    "Direction": DIRECTIONS,
    "Straight": STRAIGHT,
    "Diagonal": DIAGONAL,
    "Axis": AXES,
    "Side": (DOWN, RIGHT),
    "Quarters": (1, 2, 3),
    "Neighbourhood": ("sides", "ring"),
    "Lines": tuple(painting.LINES),
    "Criterion": tuple(selection.CRITERIA),
    "Anchor": selection.ANCHORS,
    "Segmentation": ("pieces", "figures", "colours", "panels", "strokes", "rectangles"),
    "Count": (2, 3, *TOTALS),
}
# Goals, views and other minds apply these where they help.
_LEFT_TO_OTHERS = ("swap", "recolour", "boxes", "unsqueeze", "centred", "tiled")
# Each serves at most one task of `dev-study`. They stay in the language, since stored programs may use them.
_RETIRED = (
    "distinct",
    "lines_erased",
    "richest_window",
    "square_end",
    "stretch_to",
    "vote",
    "with_lines",
    "without_lines",
)
# The numbers below were set by hand, and no measurement of any one of them is on record.

# A move's cost for each nat of the prior's surprise. More follows the prior, and suffers more when it is wrong.
_SURPRISE_WEIGHT = 0.6
# What any move costs. More searches broadly before deeply.
_STEP_COST = 1.0
# The share of a move's cost that novelty may give back. A step that cost nothing would draw the search ever deeper.
_MOST_REFUND = 0.75
# How often a move may give nothing new before it is tried more rarely. Less saves work, and misses some results.
_PATIENCE = 6
# How many one-step results are combined in pairs, and the extra cost of that. The pairs grow as the square.
_PARTNERS = 40
_PAIR_COST = 1.0

# The measured work of taking a move from the queue and setting it up. Passing one over takes a unit.
_MOVE_WORK = 5
_COST = attrgetter("cost")


@dataclass(slots=True)
class _Move:
    """An operation and its arguments, with None wherever the expression that it extends goes.

    `columns` are the other arguments' values for each input, once the move has been tried.
    """

    cost: float
    operation: Operation
    arguments: tuple[Argument | None, ...]
    fruitless: int = 0
    columns: list[Values | None] | None = None

    def extending(self, parent: Expression) -> Expression:
        return Expression(self.operation, tuple([parent if part is None else part for part in self.arguments]))

    def values(self, batch: Batch, parent: Expression) -> Values | None:
        """Most moves give nothing new, so this runs one without making an expression of it."""
        if self.operation.is_form:
            return batch.compute(self.extending(parent))
        if self.columns is None:
            self.columns = [None if part is None else batch.values(part) or () for part in self.arguments]
        own = batch.values(parent) or ()
        return batch.apply(self.operation, [own if column is None else column for column in self.columns])


def enumerate_programs(pool: CandidatePool) -> Iterator[Finding]:
    """Runs until the work is spent. Every grid that it makes is examined by the pool."""
    problem, order = pool.problem, count()
    batch, moves, seen_objects = problem.batch, _moves(problem), set()
    # An entry stands for the next move of one expression, so the queue grows only with the expressions.
    queue: list[tuple[float, int, float, Expression, list[_Move], int]] = []

    def extend(expression: Expression, priority: float, choices: list[_Move]) -> None:
        if choices:
            heapq.heappush(queue, (priority + choices[0].cost, next(order), priority, expression, choices, 1))

    yield from pool.offer(INPUT)
    extend(INPUT, 0.0, moves["Grid"])
    novelty = Novelty(problem) if problem.guide.curiosity else None
    least_errors, partners = min((layer.errors for layer in pool.layers), default=batch.cells * 100), 0
    skipped = 0
    while queue:
        priority, _, base, parent, choices, index = queue[0]
        if index < len(choices):
            heapq.heapreplace(queue, (base + choices[index].cost, next(order), base, parent, choices, index + 1))
        else:
            heapq.heappop(queue)
        move = choices[index - 1]
        # A move that keeps giving nothing new is tried ever more rarely.
        move.fruitless += 1
        if move.fruitless > _PATIENCE and move.fruitless.bit_count() > 1:
            skipped += 1
            continue
        batch.meter.spend(_MOVE_WORK + skipped)
        values, skipped = move.values(batch, parent), 0
        if values is None:
            continue
        if move.operation.gives == "Objects":
            key = hash(tuple([found.grid.tobytes() + found.labels.tobytes() for found in values]))
            if key not in seen_objects and max([found.count for found in values]) > 1:
                seen_objects.add(key)
                move.fruitless = 0
                batch.remember(expression := move.extending(parent), values)
                extend(expression, priority - _STEP_COST, moves["Objects"])
            continue
        if not (result := pool.unseen(values)):
            continue
        move.fruitless, expression, layers = 0, move.extending(parent), len(pool.layers)
        yield from pool.examine(expression, result)
        if len(pool.layers) > layers and pool.layers[-1].errors < 0.8 * least_errors:
            least_errors, priority = pool.layers[-1].errors, priority * 0.6
        if novelty:
            priority -= min(problem.guide.curiosity * novelty.bits(values), _MOST_REFUND * move.cost)
        extend(expression, priority, moves["Grid"])
        if parent is INPUT and partners < _PARTNERS:
            partners += 1
            extend(expression, priority + _PAIR_COST, _pairings(pool, expression))


def _pairings(pool: CandidatePool, expression: Expression) -> list[_Move]:
    """Moves that combine an expression with the simplest earlier ones."""
    earlier = [layer.expression for layer in pool.layers[1:_PARTNERS] if layer.expression != expression]
    moves = [
        _Move(operation.cost + other.cost + _STEP_COST, operation, arguments)
        for operation in [all_operations()[name] for name in ("over", "within", "outside")]
        for other in earlier
        for arguments in ((None, other), (other, None))
    ]
    pool.problem.meter.spend(len(moves))
    return sorted(moves, key=_COST)


def _moves(problem: Problem) -> dict[str, list[_Move]]:
    roles = [call(role, INPUT) for role in (colours.commonest, colours.rarest)]
    sizes = predicted_sizes(problem)[:1]
    choices, prior = dict(_FIXED_CHOICES), problem.prior
    choices["Colour"] = (*problem.shared_colours, *roles)
    choices |= {"Height": tuple(height for height, _ in sizes), "Width": tuple(width for _, width in sizes)}
    moves: dict[str, list[_Move]] = {"Grid": [], "Objects": []}
    families = problem.guide.vocabulary or _FAMILY_COSTS
    for operation in all_operations().values():
        if operation.family in families and operation.gives in moves and operation.takes[0] in moves:
            extra = _STEP_COST + _FAMILY_COSTS[operation.family][not problem.keeps_size]
            for cost, arguments, step in _steps(
                operation, *[choices.get(kind, ()) for kind in operation.takes[1:]]
            ):
                if prior.is_learned:
                    extra = _STEP_COST + _SURPRISE_WEIGHT * prior.surprise(step)
                moves[operation.takes[0]].append(_Move(cost + extra, operation, arguments))
    for step in added_steps(problem):
        cost = step.cost + _STEP_COST + _SURPRISE_WEIGHT * prior.surprise(step)
        moves["Grid"].append(_Move(cost, step.operation, (None, *step.arguments[1:])))
    skill = all_operations()["skill"]
    learned = [
        _Move(
            cost + _STEP_COST + _SURPRISE_WEIGHT * fmean(map(prior.surprise, stages(steps))),
            skill,
            (label, None, steps),
        )
        for cost, label, steps in versions(problem.guide.skills, choices)
    ]
    moves["Grid"] += learned
    problem.meter.spend(600 + 8 * len(learned))
    return {kind: sorted(found, key=_COST) for kind, found in moves.items()}


@lru_cache(maxsize=1 << 10)
def _steps(
    operation: Operation, *choices: Sequence[Argument]
) -> list[tuple[float, tuple[Argument | None, ...], Expression]]:
    """Each list of arguments, with its cost and as a step from the input.

    There are none if it takes a type that has no choices. A second grid is the input, on either side.
    """
    grids: list[tuple[Argument | None, ...]] = [(None,)]
    if operation.takes[1:2] == ("Grid",):
        grids = [(None, INPUT), (INPUT, None), *[(None, None)] * (operation.family == "resizing")]
        choices = choices[1:]
    lists = [(*first, *others) for first in grids for others in product(*choices)]
    return [
        (
            operation.cost + sum(cost_of(part) for part in arguments if part is not None),
            arguments,
            Expression(operation, tuple([INPUT if part is None else part for part in arguments])),
        )
        for arguments in (() if operation.name in (*_LEFT_TO_OTHERS, *_RETIRED) else lists)
    ]
