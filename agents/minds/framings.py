"""The parts of an input that an output is most often cut from, or put together from."""

from collections.abc import Iterator

from agents.minds.problem import Problem
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops import colours, geometry, panels, resizing, selection
from dsl.ops.objects import objects

_CRITERIA = ("largest", "smallest", "most_colours", "widest")


def framings(problem: Problem) -> Iterator[Expression]:
    marked: list[Argument] = [
        *problem.shared_colours,
        *(call(role, INPUT) for role in (colours.commonest, colours.rarest)),
    ]
    boxes = [call(geometry.crop, INPUT)]
    for colour in marked:
        only, rest = call(colours.only, INPUT, colour), call(colours.without, INPUT, colour)
        boxes += [call(geometry.crop_to, INPUT, only), call(geometry.crop, only), call(geometry.crop, rest)]
        yield call(resizing.compact, rest)
    for name in ("figures", "pieces", "panels"):
        boxes += [call(selection.picked_box, call(objects, INPUT, name), criterion) for criterion in _CRITERIA]
    yield from boxes
    yield from (call(geometry.trim, box) for box in (INPUT, *boxes))
    yield from (call(resizing.squeeze, box) for box in (INPUT, *boxes))
    yield from (call(whole, INPUT) for whole in (resizing.compact, panels.without_lines, panels.panel_colours))
