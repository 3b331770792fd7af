"""Moves that follow no formula, but a table: each colour or size of object has its own."""

from collections.abc import Iterator

import numpy as np

from agents.minds.objects.scene import Scene
from dsl.language.expression import Expression, call
from dsl.language.values import Choice, Step
from dsl.ops import copies, logic, motions, physics
from dsl.ops import objects as ops
from dsl.ops.colours import histogram

# What the action costs, and each entry of its table. Set by hand, not measured.
_TABLE_COST, _ENTRY_COST = 1.5, 2.5


def tabled_moves(scene: Scene) -> Iterator[tuple[Expression, float]]:
    """Where every cell of an input is somewhere in its output."""
    problem, found = scene.problem, scene.found
    pairs = zip(problem.inputs, problem.outputs, strict=False)
    problem.meter.spend(20)
    if any((histogram(before) != histogram(after)).any() for before, after in pairs):
        return
    for kinds in scene.distinct((scene.main, call(ops.measure, found, "size"))):
        values, steps, entries = scene.joined[kinds][: scene.total], call(motions.all_go, found, Step(0, 0)), 0
        for value in dict.fromkeys(values.tolist()):
            if (move := _shared_move(scene, values == value)) is None:
                break
            if any(move):
                chosen = call(logic.equal, kinds, value)
                steps, entries = (
                    call(physics.steps_if, chosen, call(motions.all_go, found, move), steps),
                    entries + 1,
                )
        else:
            # An entry for each object would fit any moves.
            if entries > 1 and 3 * len(set(values.tolist())) <= 2 * scene.total:
                yield call(copies.relocated, found, steps), _TABLE_COST + _ENTRY_COST * entries


def _shared_move(scene: Scene, chosen: Choice) -> Step | None:
    """The shortest that takes all the chosen objects onto their own colours in the outputs."""
    moves = None
    for found, after, end in zip(scene.objects, scene.problem.outputs, scene.joined.ends.tolist(), strict=False):
        cells = np.argwhere(np.append(chosen[end - found.count : end], False)[found.labels])
        if len(cells):
            inks = found.grid[tuple(cells.T)]
            moves = np.argwhere(after == inks[0]) - cells[0] if moves is None else moves
            places = cells + moves[:, np.newaxis]
            is_inside = ((places >= 0) & (places < after.shape)).all(axis=(1, 2))
            moves = moves[is_inside][(inks == after[tuple(places[is_inside].T)].T).all(axis=1)]
            scene.problem.meter.spend(60 + places.size / 50)
    return None if moves is None or not len(moves) else Step(*moves[np.abs(moves).sum(axis=1).argmin()].tolist())
