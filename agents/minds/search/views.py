"""Reversible views: other ways of looking at a puzzle, under which any search can run.

A rule that is out of a search's reach is often short once the grids are put in a normal form. A view transforms the
inputs and outputs alike, and keeps a way to wrap any program for the transformed problem into one for the puzzle.
So each view multiplies what every search can say, and no search knows of it.

The main views choose the background and shrink a lattice to its cells. The further ones are built on the first main
view of full size. Each is offered only where it would change something and can be undone on every demonstration. A
view adds to a program's cost, so that a program which needs none is preferred.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from agents.minds.search.problem import Finding, Problem, sequence
from agents.minds.search.segmentations import segmentations
from dsl.grid import COLOURS, Grid, same
from dsl.language.evaluation import Meter
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.ops import colours, forms, geometry, normal_forms, painting, panels, resizing, selection
from dsl.ops.objects import objects

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Black is tried first as the background if every input has the first share of it, or if no colour has the second. A
# wrong guess gives the largest part of the work to the wrong view.
_PLAIN_BACKGROUND_SHARE = 0.3
_CLEAR_BACKGROUND_SHARE = 0.4
# Each view is a whole search, so these three limits trade reach against the work left for other views.
_MAX_TURNED_VIEWS = 3
_MAX_PATCHES = 40
_MAX_OMISSIONS = 4

_PATCHED = ("panels", "figures", "clusters", "whole")


@dataclass(frozen=True, eq=False)
class View:
    """A transformed `problem`, and how to `restore` a program for it to one for the puzzle, at an extra `cost`."""

    problem: Problem
    restore: Callable[[Expression], Expression] = lambda program: program
    cost: float = 0.0
    kind: str = "plain"

    @property
    def omits(self) -> bool:
        return self.kind == "omission"

    def report(self, finding: Finding) -> Finding:
        return Finding(self.restore(finding.program), finding.cost + self.cost)

    def within(self, outer: "View") -> "View":
        return View(
            self.problem, lambda program: outer.restore(self.restore(program)), self.cost + outer.cost, self.kind
        )

    def from_result(self, first: Finding, grids: tuple[Grid, ...], meter: Meter) -> "View":
        """What is left to do after a first program. It outlasts the search that found that, and so its meter."""
        rest = Problem(grids, self.problem.outputs, meter, self.problem.guide)
        return View(rest, lambda program: sequence(first.program, program), first.cost + 2, "remainder").within(
            self
        )


def main_views(problem: Problem) -> list[View]:
    """The likeliest first. A lattice goes before the plain views, because it is so much smaller."""
    lattices = [_backgrounds(lattice.problem)[0].within(lattice) for lattice in _lattices(problem)]
    return [*(replace(view, kind="lattice") for view in lattices), *_backgrounds(problem)]


def full_size(problem: Problem, views: Sequence[View]) -> View:
    """The first that is no lattice."""
    return next(view for view in views if view.problem.batch.cells == problem.batch.cells)


def further_views(base: View, kinds: Collection[str] | None = None) -> Iterator[View]:
    """Of these kinds, or of all, each on top of the base view."""
    for kind, views in FURTHER_VIEWS.items():
        if kinds is None or kind in kinds:
            yield from (replace(view.within(base), kind=kind) for view in views(base.problem))


def _reversible(problem: Problem, enter: Callable[..., Any], leave: Callable[..., Any], *keys: Argument) -> View:
    """Inputs and outputs alike are changed by `enter(grid, *keys)`, where the keys may depend on the input."""
    columns = [problem.batch.values(key) or () for key in keys]
    changed = Problem(
        list(map(enter, problem.inputs, *columns)), list(map(enter, problem.outputs, *columns)), problem.meter
    )
    way_in = call(enter, INPUT, *keys)
    return View(changed, lambda program: call(leave, sequence(way_in, program), *keys), way_in.cost / 2)


def _backgrounds(problem: Problem) -> list[View]:
    """Operations take 0 for the background, so another background is swapped with it."""
    shares = np.array([colours.histogram(grid) / grid.size for grid in problem.inputs])
    dominants = set(shares.argmax(axis=1).tolist())
    if dominants == {0}:
        return [View(problem)]
    options: list[Argument] = [*dominants] if len(dominants) == 1 else [call(colours.dominant, INPUT)]
    everywhere = int(shares.min(axis=0).argmax())
    if len(dominants) > 1 and everywhere and shares[:, everywhere].min() > 0.2:
        options.insert(0, everywhere)
    swapped = [
        replace(_reversible(problem, colours.swap, colours.swap, colour, 0), kind="background")
        for colour in options
    ]
    is_black = shares[:, 0].min() >= _PLAIN_BACKGROUND_SHARE or shares.max(axis=1).mean() < _CLEAR_BACKGROUND_SHARE
    return [View(problem), *swapped] if is_black else [*swapped, View(problem)]


def _lattices(problem: Problem) -> Iterator[View]:
    """Grids drawn in blocks, or in panels between lines that never change."""
    for shrink, sample, grow in (
        (panels.panel_colours, panels.first_in_panels, panels.paint_panels),
        (resizing.squeeze, panels.first_in_blocks, panels.unsqueeze),
    ):
        inputs, outputs = problem.batch.values(call(shrink, INPUT)), []
        if not inputs or not problem.keeps_size or 2 * sum(grid.size for grid in inputs) > problem.batch.cells:
            continue
        for before, after in zip(problem.inputs, problem.outputs, strict=False):
            cells = sample(after, before)
            if same(grow(cells, before), after):
                outputs.append(cells)
        if len(outputs) == len(problem.outputs):
            yield _lattice(Problem(inputs, outputs, problem.meter), shrink, grow)
            return


def _lattice(problem: Problem, shrink: Callable[..., Any], grow: Callable[..., Any]) -> View:
    return View(problem, lambda program: call(grow, sequence(call(shrink, INPUT), program), INPUT), 1.0)


def _windows(problem: Problem) -> Iterator[View]:
    """Where the output is as large as some box in the input, it is drawn there, in sight of all the rest."""
    marked: list[Argument] = [*problem.shared_colours, call(colours.rarest, INPUT)]
    marks = [call(colours.only, INPUT, colour) for colour in marked]
    marks += [call(selection.picked, call(objects, INPUT, name), "widest") for name in ("figures", "pieces")]
    for mark, trimmed in product(() if problem.keeps_size else marks, (False, True)):
        wholes = [grid.copy() for grid in problem.inputs]
        boxes = list(map(geometry.crop_to, wholes, problem.batch.values(mark) or ()))
        windows = [geometry.trim(box) if trimmed and box is not None else box for box in boxes]
        if windows and all(each is not None for each in windows) and problem.has_output_shapes(tuple(windows)):
            for window, output in zip(windows, problem.outputs, strict=False):
                np.copyto(np.asarray(window), output)
            drawn = Problem(problem.inputs, wholes[: len(problem.outputs)], problem.meter)
            yield View(drawn, partial(_cut_window, mark, trimmed), mark.cost + 1)
            return


def _cut_window(mark: Expression, trimmed: bool, program: Expression) -> Expression:
    box = call(geometry.crop_to, program, mark)
    return call(geometry.trim, box) if trimmed else box


def _turns(problem: Problem) -> Iterator[View]:
    """Each example turned by itself, so that all face the same way."""
    marked: list[Argument] = [*problem.shared_colours[:3], call(colours.rarest, INPUT)]
    marks = [INPUT, *(call(colours.only, INPUT, colour) for colour in marked)]
    keys = [call(key, INPUT) for key in (normal_forms.with_grain, normal_forms.lying)]
    keys += [call(normal_forms.marked_side_up, mark, INPUT) for mark in marks]
    distinct: dict[tuple[int, ...], Expression] = {}
    for key in keys:
        turns = problem.batch.values(key) or ()
        if len(set(turns)) > 1:
            distinct.setdefault(tuple(turn ^ turns[0] for turn in turns), key)
    for key in sorted(distinct.values(), key=lambda key: -_agreement(problem, key))[:_MAX_TURNED_VIEWS]:
        yield _reversible(problem, normal_forms.turned, normal_forms.turned_back, key)


def _agreement(problem: Problem, key: Expression) -> float:
    """How alike the demonstrations' changes lie, once turned: in their grain, and their side of the drawing."""
    traits = []
    for before, after, turn in zip(problem.inputs, problem.outputs, problem.batch.values(key) or (), strict=False):
        before, after = normal_forms.turned(before, turn), normal_forms.turned(after, turn)
        change = (before != after).view(np.uint8) if before.shape == after.shape else after
        side = normal_forms.marked_side_up(change, before) // 2 if before.shape == after.shape else 0
        traits.append((normal_forms.with_grain(change), normal_forms.lying(after), side))
    problem.meter.spend(100 * len(traits))
    return -sum(len(set(trait)) for trait in zip(*traits, strict=True)) - key.cost / 10


def _palettes(problem: Problem) -> Iterator[View]:
    """Each example recoloured by itself, so that a role has the same colour in all."""
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    new = set.union(*(set(after.tobytes()) - set(before.tobytes()) for before, after in pairs))
    constant = new | set(problem.shared_colours)
    for kept in [constant] if len(problem.shared_colours) < 2 else [constant, new]:
        key = call(
            normal_forms.roles, INPUT, "".join(str(colour) for colour in range(1, COLOURS) if colour in kept)
        )
        if len({table.tobytes() for table in problem.batch.values(key) or ()}) > 1:
            yield _reversible(problem, normal_forms.renamed, normal_forms.renamed_back, key)
            return


def _patches(problem: Problem) -> Iterator[View]:
    """Where only what is in the objects' boxes changes, each box is an example of its own."""
    for found in segmentations(problem.batch, _PATCHED if problem.keeps_size else ()):
        scenes = problem.batch.values(found) or ()
        inputs = [patch for scene in scenes for patch in scene.patches(scene.grid)]
        outputs = [
            patch for scene, output in zip(scenes, problem.outputs, strict=False) for patch in scene.patches(output)
        ]
        inside = sum(np.count_nonzero(a != b) for a, b in zip(inputs, outputs, strict=False))
        changes = sum(np.count_nonzero(a != b) for a, b in zip(problem.inputs, problem.outputs, strict=False))
        if (
            inside == changes
            and outputs
            and len(inputs) <= _MAX_PATCHES
            and sum(p.size for p in inputs) < problem.batch.cells
        ):
            yield View(Problem(inputs, outputs, problem.meter), partial(call, forms.in_each_box, found), 2.0)
            return


def _backdrops(problem: Problem) -> Iterator[View]:
    """Without a colour that is only noise or scenery: it never moves, and is at most drawn over or wiped away."""
    options: list[Argument] = [*problem.shared_colours[:-3:-1], call(colours.commonest, INPUT)]
    seen = set()
    for colour in options:
        cleared = call(colours.without, INPUT, colour)
        values, inputs = problem.batch.values(colour), problem.batch.values(cleared)
        if not values or not inputs or values in seen or not all(grid.any() for grid in inputs):
            continue
        seen.add(values)
        outputs = list(map(colours.without, problem.outputs, values))
        backdrop = map(colours.only, problem.inputs, values)
        if all(map(same, outputs, problem.outputs)):
            yield View(Problem(inputs, outputs, problem.meter), partial(sequence, cleared), cleared.cost)
        elif all(map(same, map(painting.over, outputs, backdrop), problem.outputs)):
            yield View(Problem(inputs, outputs, problem.meter), partial(_over_backdrop, colour), cleared.cost)


def _over_backdrop(colour: Argument, program: Expression) -> Expression:
    drawn = sequence(call(colours.without, INPUT, colour), program)
    return call(painting.over, drawn, call(colours.only, INPUT, colour))


def _omissions(problem: Problem) -> Iterator[View]:
    """Without one demonstration. It may hold a slip; and if it does not, it is a true test of what is found."""
    for index in range(len(problem.outputs) if len(problem.outputs) > 2 else 0)[:_MAX_OMISSIONS]:
        inputs, outputs = ((*grids[:index], *grids[index + 1 :]) for grids in (problem.inputs, problem.outputs))
        yield View(Problem(inputs, outputs, problem.meter))


# By kind, in the hand-set order. A new kind also needs a place in the networks' `KINDS`.
FURTHER_VIEWS = {
    "window": _windows,
    "turn": _turns,
    "palette": _palettes,
    "patch": _patches,
    "backdrop": _backdrops,
    "omission": _omissions,
}
