"""Rules in which objects are completed: from a template, by symmetry, or where others hide them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product

import numpy as np

from agents.minds.objects.lists import defaults, learn, wiped
from agents.minds.objects.rules import ActionTable
from agents.minds.objects.scene import Scene
from agents.minds.objects.scenes import scenes_of
from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import Mask, Step
from dsl.ops import copies, logic, motions, parts, placements, reflections, relations, shapes, templates
from dsl.ops import objects as ops
from dsl.ops.colours import commonest, without
from dsl.ops.marks import CELL
from dsl.ops.symmetry import SYMMETRIES
from dsl.perception.objects import AREA, SIZE

_DENOISED = call(ops.objects, call(without, INPUT, call(commonest, INPUT)), "figures")
_SEGMENTATIONS = ("figures", "blocks", "clusters", "pieces", "colours", "enclosures", _DENOISED)
_WHOLES = (
    "clusters",
    "figures",
    "colours",
    call(ops.objects, call(without, INPUT, call(commonest, INPUT)), "clusters"),
)
# How an object may stand to the one about which it is mirrored or turned.
_CENTRES = ("nearest", "smallest")

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Matching is slow among more objects in a grid.
_MAX_OBJECTS = 40
_MAX_SYMMETRIZED = 8
# A drawing is passed over unless it covers this share of the newly coloured cells.
_LEAST_COVER = 0.3
# Rectangles that lie over each other show at least this share of their cells.
_LEAST_SHOWN = 0.5
# Such a list has a rule or two for the templates, and as many for erasing.
_MOST_COST = 30.0
_RULE_COST = 4.0


def template_rules(problem: Problem) -> Iterator[Finding]:
    return _rules(problem, _SEGMENTATIONS, _instances)


def symmetry_rules(problem: Problem) -> Iterator[Finding]:
    """For outputs that add fewer cells than there were, or not many more."""
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    if problem.keeps_size and all(
        np.count_nonzero(before != after) <= 3 * np.count_nonzero(before) for before, after in pairs
    ):
        yield from _rules(problem, _WHOLES, _symmetries)
        if _only_spreads(problem, over_blanks=False):
            yield from _rules(problem, [call(ops.objects, wiped(CellTable(problem)), "colours")], _uncovered)


def _rules(
    problem: Problem,
    segmentations: Iterable[str | Expression],
    actions: Callable[[Scene], Iterator[tuple[Expression, float]]],
) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    table, changed = CellTable(problem), _newly_coloured(problem)
    for scene in scenes_of(problem, segmentations) if any(cells.any() for cells in changed) else ():
        likely = (each for each in actions(scene) if _cover(problem, each[0], changed) >= _LEAST_COVER)
        if len((drawings := ActionTable(scene, table, likely)).covers):
            sources = [drawings, staying(scene, table)]
            yield from learn(table, sources, defaults(table), _MOST_COST, _RULE_COST)


def _symmetries(scene: Scene) -> Iterator[tuple[Expression, float]]:
    if max(each.count for each in scene.objects) <= _MAX_SYMMETRIZED:
        yield from ((call(reflections.lacking, scene.found, kind), 2.5) for kind in SYMMETRIES)
        if min(scene.counts) > 1 and _only_spreads(scene.problem, over_blanks=True):
            yield from _images(scene)


def _only_spreads(problem: Problem, over_blanks: bool) -> bool:
    """Whether no colour is new, and the cells that change were all blank or all coloured."""
    problem.meter.spend(15)
    return all(
        ((before[before != after] == 0) == over_blanks).all() and set(after.tobytes()) <= set(before.tobytes())
        for before, after in zip(problem.inputs, problem.outputs, strict=False)
    )


def _images(scene: Scene) -> Iterator[tuple[Expression, float]]:
    for name in _CENTRES:
        partners = call(relations.partner, scene.found, name)
        images = {kind: call(reflections.images_around, scene.found, partners, kind) for kind in SYMMETRIES}
        if _cover(scene.problem, images["all"], _newly_coloured(scene.problem)) >= 1:
            yield from ((each, 3.0) for each in images.values())


def _uncovered(scene: Scene) -> Iterator[tuple[Expression, float]]:
    """Rectangles that hide parts of each other, drawn whole in the order in which they lie or in the reverse."""
    table, depth = scene.joined.table[:, : scene.total], call(parts.depth, scene.found)
    if min(scene.counts) > 1 and table[SIZE].sum() >= _LEAST_SHOWN * table[AREA].sum():
        for order in scene.distinct((depth, call(ops.rank_down, depth))):
            yield call(placements.frontmost, call(shapes.shape, scene.found, "box"), order), 2.0


def _instances(scene: Scene) -> Iterator[tuple[Expression, float]]:
    if not 1 < max(each.count for each in scene.objects) <= _MAX_OBJECTS:
        return
    found = scene.found
    size, colours = (call(ops.measure, found, name) for name in ("size", "colours"))
    largest, mixed = call(logic.equal, call(ops.rank_down, size), 0), call(logic.at_least, colours, 2)
    kinds = [largest, mixed, call(logic.at_least, size, 4), call(logic.equal, call(ops.rank_down, colours), 0)]
    for rank, kind in enumerate(_some(scene, kinds)):
        for colouring, (turns, scales) in product(templates.COLOURINGS, ((1, 1), (8, 4))):
            cost = 2.0 + 0.3 * rank + 0.5 * (colouring != "same") + 0.5 * (turns > 1)
            yield call(templates.instances, found, kind, colouring, turns, scales), cost


def _some(scene: Scene, choices: Iterable[Expression]) -> list[Expression]:
    """Those that choose an object in every input."""
    starts = scene.joined.ends[:-1]
    return [
        each for each in scene.distinct(choices) if all(part.any() for part in np.split(scene.joined[each], starts))
    ]


def _newly_coloured(problem: Problem) -> list[Mask]:
    return [
        (before != after) & (after != 0) for before, after in zip(problem.inputs, problem.outputs, strict=False)
    ]


def _cover(problem: Problem, action: Expression, changed: list[Mask]) -> float:
    """The share of the newly coloured cells that it draws on, in the first demonstration that has any."""
    first = next(index for index, cells in enumerate(changed) if cells.any())
    values = problem.batch.compute(action, first + 1)
    problem.meter.spend(15)
    return float(changed[first].take(values[first].table[:, CELL]).sum() / changed[first].sum()) if values else 0.0


def staying(scene: Scene, table: CellTable, others: Iterable[tuple[Expression, float]] = ()) -> ActionTable:
    """The actions that leave an object as it is, recolour it or erase it; and any `others`."""
    still = call(copies.moved, scene.found, call(motions.all_go, scene.found, Step(0, 0)))
    own = [(each, each.cost) for each in (call(shapes.shape, scene.found, "body"), still)]
    return ActionTable(scene, table, chain(own, others))
