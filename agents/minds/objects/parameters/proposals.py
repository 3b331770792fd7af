"""The best matches of a scene's objects to the targets, written as actions."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agents.minds.objects.parameters import targets
from agents.minds.objects.parameters.frames import Frame, Frames
from agents.minds.objects.parameters.matching import FIRST_TERM, INK, SHAPE, THEIR_SHAPES, best_matches
from agents.minds.objects.parameters.series import Series, SeriesFinder
from agents.minds.objects.parameters.targets import ANY_COLOUR, STYLES, Targets
from agents.minds.objects.parameters.terms import Term
from agents.minds.objects.progress import TO_FIX, Progress
from agents.minds.objects.scene import Scene
from agents.minds.rules.predicates import BitRows
from dsl.language.expression import Expression, call
from dsl.language.values import CLEAR, TURNS
from dsl.ops import objects as ops
from dsl.ops import placements, quantities
from dsl.ops.placements import SPAN_PARTS
from dsl.perception.objects import Table

# The numbers below were set by hand, and no measurement of any one of them is on record.

# What a rule that draws a rectangle or a copy costs, before its frame, formulas and colour.
_RECTANGLE_COST = 2.5
_COPY_COST = 2.3
# A guess at the cost of a colour that is found later.
_ANY_COLOUR_COST = 2.0
# Objects are packed only where formulas may cost this much, since working that out is slow.
_PACKING_REACH = 3.5
# The share of its cost that a formula saves when it is used again on the other axis.
_REUSE_SAVING = 0.6
# The measured work of one step of the kernels.
_STEP_WORK = 0.003


class Unexplained:
    """The demonstrations' cells that a list of rules has yet to put right, as all scenes read them."""

    def __init__(self, progress: Progress) -> None:
        self._problem = problem = progress.table.problem
        self.rule_cost = progress.rule_cost
        erased = int(np.count_nonzero((progress.state == TO_FIX) & (progress.table.wanted == 0)))
        # How many times as many cells a drawing may put right, if its object also leaves its place.
        self.leaving_factor = min(2.0, progress.left / max(1, progress.left - erased))
        grids = zip(
            progress.split(progress.table.wanted), progress.split(progress.state), problem.inputs, strict=False
        )
        self.rows: list[Table] = [targets.bit_rows(*each) for each in grids]
        problem.meter.spend(15 * len(self.rows) + progress.table.cells / 50)

    @cached_property
    def rectangles(self) -> Targets:
        found = [
            targets.rectangles(rows, grid.shape[1])
            for rows, grid in zip(self.rows, self._problem.inputs, strict=False)
        ]
        self._problem.meter.spend(sum(40 + len(each) for each in found))
        return targets.indexed(found, len(STYLES))


class Match(NamedTuple):
    """`choices` are those of `best_matches`. With `may_leave`, an object may also vanish from where it stood."""

    merit: float
    cost: float
    frames: Frames
    frame: Frame
    is_copy: bool
    may_leave: bool
    choices: list[int]

    @property
    def actions(self) -> list[tuple[Expression, float]]:
        action = self._action()
        moved = (
            [(call(placements.vacated, self.frames.scene.found, action), self.cost + 0.3)] if self.may_leave else []
        )
        return [(action, self.cost), *moved]

    def _action(self) -> Expression:
        found, frame, shape = self.frames.scene.found, self.frame, self.choices[SHAPE]
        along, across = self._span(0), self._span(1)
        if not self.is_copy:
            return call(placements.rectangle, found, frame.headings, along, across, STYLES[shape])
        sources = frame.partners if shape >= THEIR_SHAPES else call(quantities.itself, found)
        return call(placements.placed, found, frame.headings, along, across, sources, shape % THEIR_SHAPES)

    def _span(self, axis: int) -> Expression:
        table, arguments = self.frames.terms[0], list[Expression | str]()
        for choice in self.choices[FIRST_TERM + axis :: 2][: 2 - self.is_copy]:
            term = Term(*table[choice].tolist())
            arguments += [SPAN_PARTS[term.part], self.frames.formula(self.frame, axis, term)]
        if self.is_copy:
            shape = self.choices[SHAPE]
            name = "their_" * (shape >= THEIR_SHAPES) + ("width" if shape & 4 else "length")
            arguments += ["length", self.frames.coordinate(self.frame, axis, name)]
        return call(placements.span, *arguments)


class Matcher:
    """For one scene."""

    def __init__(self, scene: Scene, frames: int, reach: float) -> None:
        """It tries so many frames, and formulas that cost no more than `reach` together with their frame."""
        self._frame_count, self._reach = frames, reach
        self.scene = scene
        self._series = SeriesFinder(scene, frames)
        self._grids = scene.joined.grids[: scene.total].astype(np.int32)

    @cached_property
    def _frames(self) -> Frames:
        return Frames(self.scene, self._frame_count, self._reach >= _PACKING_REACH)

    def matches(self, unexplained: Unexplained, to_beat: float) -> Iterator[Match | Series]:
        """The best series, and each frame's best copy and rectangle, if their cells for their cost beat this."""
        found, patterns = self._copies(unexplained)
        yield from self._series.likeliest(found, patterns[:, 0], to_beat, unexplained.rule_cost)
        copies, rectangles = targets.indexed(found, len(TURNS) * max(self.scene.counts)), unexplained.rectangles
        shapes, styles = copies.of_kind[self._grids[:, np.newaxis], patterns], rectangles.of_kind[self._grids]
        yield from self._matches(copies, shapes, _COPY_COST, unexplained, to_beat)
        yield from self._matches(rectangles, styles, _RECTANGLE_COST, unexplained, to_beat)

    def _copies(self, unexplained: Unexplained) -> tuple[list[Table], Table]:
        """Those in each demonstration, and the pattern of each object in each turn."""
        scene, found = self.scene, []
        patterns = np.empty((scene.total, len(TURNS)), np.int32)
        for rows, one, end in zip(unexplained.rows, scene.objects, scene.joined.ends.tolist(), strict=False):
            each, steps = targets.copies(
                rows, one.grid, one.labels, one.table, patterns[end - one.count : end].ravel()
            )
            scene.problem.meter.spend(35 + _STEP_WORK * steps)
            found.append(each)
        return found, patterns

    def _matches(
        self, found: Targets, shapes: BitRows, base_cost: float, unexplained: Unexplained, to_beat: float
    ) -> Iterator[Match]:
        scene, factor = self.scene, unexplained.leaving_factor
        base_cost, to_beat = base_cost + unexplained.rule_cost, to_beat / factor
        most = sum(int(weights[:count].sum()) for weights, count in zip(found.weights, scene.counts, strict=True))
        if most <= to_beat * (base_cost + 1):
            return
        frames, (inks, ink_costs), is_copy = self._frames, self._inks, shapes.shape[1] == len(TURNS)
        matches, steps = best_matches(
            *(frames.values, frames.row_costs, *frames.terms, frames.partners, frames.headings),
            *(frames.costs + base_cost, self._grids, found.weights, found.allowing.ravel(), shapes),
            *(
                np.ascontiguousarray(found.of_colour[self._grids, inks]),
                ink_costs,
                to_beat,
                self._reach + base_cost,
            ),
        )
        scene.problem.meter.spend(80 + _STEP_WORK * steps)
        for frame, (cost, merit, *choices) in zip(frames.listed, matches.tolist(), strict=True):
            if merit:
                chosen = list(map(int, choices))
                cost += 1.0 - base_cost - ink_costs[chosen[INK] % len(ink_costs)]
                repeats = set(chosen[FIRST_TERM::2]) & set(chosen[FIRST_TERM + 1 :: 2]) if not is_copy else ()
                cost -= _REUSE_SAVING * sum(frames.terms[1][term] for term in repeats)
                yield Match(merit * factor, cost, frames, frame, is_copy, factor > 1, chosen)

    @cached_property
    def _inks(self) -> tuple[Table, np.ndarray]:
        """Each object's colour in each way of colouring, and their costs. `CLEAR` is a copy's own colours."""
        scene = self.scene
        own = [scene.joined[call(ops.colour_of, scene.found, role)][: scene.total] for role in ops.COLOUR_ROLES]
        fixed = np.arange(ANY_COLOUR + 1).repeat(scene.total).reshape(ANY_COLOUR + 1, -1)
        costs = [0.0, *[0.5] * (len(own) - 1), *[1.0] * CLEAR, 0.0, _ANY_COLOUR_COST]
        return np.concatenate([own, fixed]), np.array(costs)
