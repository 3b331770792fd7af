"""Where walkers may start, which way they may face, and how they may step."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from agents.minds.search.problem import Problem
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import AXES, DIRECTIONS, DOWN, DOWN_RIGHT
from dsl.ops import colours, logic, motions, neighbours, relations, walks
from dsl.ops import objects as ops

_FIGURES = call(ops.objects, INPUT, "figures")
_COLOURED = call(logic.coloured, INPUT)

# Each with its cost, which was chosen by hand. Staircases have up to three steps each way.
GAITS = {
    "f": 0.0,
    "flood": 1.5,
    "hug_left": 3.0,
    "hug_right": 3.0,
    **{
        "f" * ahead + side * aside: 2.0 + (ahead != aside) + (ahead + aside) / 4
        for ahead, aside, side in product((1, 2, 3), (1, 2, 3), "lr")
    },
    **{"f" * run + one * run + "f" * run + other * run: 4.0 for run in (1, 2) for one, other in ("lr", "rl")},
    **{
        "".join(turns[leg % 4] * (gap * (leg // 2 + 1)) for leg in range(28)): 4.0
        for gap, turns in product((2, 3), ("frbl", "flbr"))
    },
}


def sources(problem: Problem) -> Iterator[Expression]:
    """Masks of the cells that walkers start on."""
    yield _COLOURED
    cells = b"".join(grid.tobytes() for grid in problem.inputs)
    shown = [set(grid.tobytes()) for grid in problem.inputs[: len(problem.outputs)]]
    recurring = [colour for colour in set(cells) - {0} if sum(colour in each for each in shown) > 1]
    for colour in sorted(recurring, key=lambda colour: (cells.count(colour), cells.index(colour))):
        yield call(logic.equal, INPUT, colour)
    roles = [call(role, INPUT) for role in (colours.rarest, colours.commonest)]
    yield from (call(logic.equal, INPUT, role) for role in roles)
    scenery: list[Argument] = [*problem.shared_colours[-1:], roles[1]]
    yield from (call(logic.coloured, call(colours.without, INPUT, each)) for each in scenery)
    alike = call(neighbours.alike_count, call(neighbours.around, INPUT, "sides"))
    yield call(logic.every, _COLOURED, call(logic.equal, alike, 0))


@cache
def facings() -> tuple[Expression, ...]:
    """Fields of headings, the cheapest first."""
    fixed = [*product(DIRECTIONS, ["one"]), *product(AXES, ["both"]), *product((DOWN, DOWN_RIGHT), ["four"])]
    pointers = [call(motions.pointing, _FIGURES, pointer) for pointer in ("light_side", "odd_cells")]
    pointers.append(call(relations.toward, _FIGURES, call(relations.partner, _FIGURES, "nearest")))
    options = [
        *(call(walks.facing, INPUT, rule) for rule in walks.FACINGS),
        *(call(walks.headed, INPUT, step, fan) for step, fan in fixed),
        *(call(walks.tips, _FIGURES, steps) for steps in (*pointers, call(motions.backwards, pointers[1]))),
    ]
    return tuple(sorted(options, key=lambda option: option.cost))
