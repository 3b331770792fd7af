"""The steps that a chain of mask operations may take, with their costs and their expressions."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from dsl import bitboards as codes
from dsl.language.expression import OPERATIONS, Expression, call
from dsl.language.values import AXES, DIAGONAL, DOWN, DOWN_RIGHT, RIGHT, STRAIGHT, Step
from dsl.ops import logic, masks

# The first seeds of every pool, and the operand that is the mask itself.
EVERYTHING, BLANK, ITSELF = 0, 1, -1

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# What a step costs beyond its operation, directions and operand. More favours short chains.
_STEP_COST = 0.7
_FAN_COSTS = {"alone": 1.1, "opposite": 0.9, "fork": 1.6, "wide": 1.6, "tee": 1.6, "cross": 0.5, "ring": 0.5}
_DIAGONAL_COST = 0.3

_FUNCTIONS: dict[int, Callable[..., object]] = {
    codes.AND: logic.every,
    codes.MINUS: masks.minus,
    codes.UNION: masks.union,
    codes.NOT: logic.no,
    codes.FLOOD: masks.flooded,
    codes.BOX: masks.bounding_box,
    codes.BOXES: masks.bounding_boxes,
    codes.HOLES: masks.holes_in,
    codes.CORNERS: masks.corner_cells,
    codes.SQUARES: masks.thick_cells,
    codes.ALONE: masks.lone_cells,
    codes.TIPS: masks.end_cells,
    codes.NEXT: masks.next_cells,
    codes.DILATE: masks.dilated,
    codes.ERODE: masks.eroded,
    codes.RIM: masks.rim,
    codes.ADJOIN: masks.adjoining,
    codes.RAYS: masks.ray_cells,
    codes.ENDS: masks.ray_ends,
    codes.HITS: masks.ray_hits,
    codes.AWAY: masks.rays_away,
    codes.BETWEEN: masks.cells_between,
    codes.DASHES: masks.dashes,
    codes.FARTHEST: masks.farthest_cells,
    codes.MIDDLES: masks.middle_cells,
    codes.MIRROR: masks.mirrored_in,
    codes.FOLD: masks.folded_out,
}
_OPERATIONS = {code: OPERATIONS[function.__name__] for code, function in _FUNCTIONS.items()}

Fan = tuple[Step, str]
_STRAIGHT, _DIAGONAL = ([(step, "alone") for step in steps] for steps in (STRAIGHT, DIAGONAL))
_LINES = [(step, "opposite") for step in AXES]
_CROSS, _SALTIRE, _RING = (DOWN, "cross"), (DOWN_RIGHT, "cross"), (DOWN, "ring")
_FORKS, _WIDE, _TEES = ([(step, fan) for step in STRAIGHT] for fan in ("fork", "wide", "tee"))
_UPRIGHT = [*_STRAIGHT, *_LINES[:2], _CROSS]
_ANY = [*_UPRIGHT, *_DIAGONAL, *_LINES[2:], _SALTIRE, _RING]
_FANS = {masks.directions_of(*fan): fan for fan in (*_ANY, *_FORKS, *_WIDE, *_TEES)}


class MaskStep(NamedTuple):
    """`operand` is a place in the pool. The cost includes the operand's."""

    code: int
    directions: int
    operand: int
    cost: float

    def expression(self, mask: Expression, operand: Expression) -> Expression:
        takes_two = self.code == codes.AND or _OPERATIONS[self.code].takes.count("Mask") == 2
        fan = _FANS[self.directions] if self.directions else ()
        return call(_FUNCTIONS[self.code], mask, *[operand] * takes_two, *fan)


def step_cost(code: int) -> float:
    return _STEP_COST + (0.3 if code == codes.AND else _OPERATIONS[code].cost)


@cache
def basic_steps(bases: int) -> list[MaskStep]:
    """Those whose operand, if any, is a base, or the complement of one past `BLANK`, which follow them in the pool.
    Their costs leave out the operand's.
    """
    return _priced(_choices(bases))


def _priced(choices: Iterable[tuple[int, int, list[Fan]]]) -> list[MaskStep]:
    steps = []
    for code, operand, fans in choices:
        for step, fan in fans:
            cost = step_cost(code) + _FAN_COSTS[fan] + _DIAGONAL_COST * all(step)
            steps.append(MaskStep(code, masks.directions_of(step, fan), operand, cost))
        steps += [MaskStep(code, 0, operand, step_cost(code))] * (not fans)
    return steps


@cache
def brushes() -> list[MaskStep]:
    """The last steps by which most drawings spread from a few cells."""
    choices = [
        (codes.NEXT, ITSELF, [_CROSS, _SALTIRE, _RING]),
        (codes.RAYS, EVERYTHING, [*_UPRIGHT, _SALTIRE]),
        (codes.RAYS, BLANK, [_CROSS]),
        (codes.FLOOD, BLANK, [_CROSS]),
        (codes.FLOOD, BLANK + 1, [_CROSS]),
        (codes.BETWEEN, ITSELF, [_CROSS]),
        (codes.BOX, ITSELF, []),
    ]
    return _priced(choices)


def _choices(bases: int) -> Iterator[tuple[int, int, list[Fan]]]:
    yield from ((code, ITSELF, []) for code in (codes.NOT, *range(codes.BOX, codes.NEXT)))
    yield codes.NEXT, ITSELF, [*_ANY, *_FORKS, *_WIDE]
    yield from ((code, ITSELF, [*_UPRIGHT, _RING]) for code in (codes.DILATE, codes.ERODE, codes.RIM))
    yield from ((codes.RAYS, free, [*_ANY, *_FORKS]) for free in (EVERYTHING, BLANK))
    for code, free in ((codes.ENDS, EVERYTHING), (codes.ENDS, BLANK), (codes.HITS, BLANK)):
        yield code, free, [*_UPRIGHT, *_DIAGONAL, _SALTIRE]
    yield codes.AWAY, ITSELF, [_CROSS, _SALTIRE, _RING]
    yield codes.BETWEEN, ITSELF, [*_LINES, _CROSS, _SALTIRE, _RING]
    yield codes.DASHES, ITSELF, _ANY
    yield codes.FARTHEST, ITSELF, [*_UPRIGHT, *_DIAGONAL, _SALTIRE]
    yield codes.MIDDLES, ITSELF, [(DOWN, "alone"), (RIGHT, "alone")]
    yield codes.FOLD, ITSELF, [*_STRAIGHT, _CROSS]
    yield codes.FLOOD, EVERYTHING, _WIDE
    yield codes.FLOOD, BLANK, [*_TEES, *_WIDE]
    for operand in (ITSELF, EVERYTHING, *range(BLANK + 1, bases)):
        yield codes.MIRROR, operand, [(DOWN, "alone"), (RIGHT, "alone"), (DOWN_RIGHT, "alone"), _CROSS]
    for operand in range(BLANK, bases):
        yield codes.ADJOIN, operand, [*_STRAIGHT, *_DIAGONAL, _CROSS, _RING]
        yield codes.FLOOD, operand, [_CROSS, _RING]
        yield codes.AWAY, operand, [_CROSS, _SALTIRE, _RING]
    for operand in range(BLANK + 1, bases):
        yield codes.RAYS, operand, _UPRIGHT
        yield codes.BETWEEN, operand, [*_UPRIGHT, _SALTIRE]
        yield codes.UNION, operand, []
    for complement in range(bases, 2 * bases - BLANK - 1):
        yield codes.RAYS, complement, [*_UPRIGHT, _SALTIRE]
        yield codes.FLOOD, complement, [_CROSS]
