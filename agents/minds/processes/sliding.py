"""Objects that slide until they rest, and may block, push or sweep away others.

The outputs tell which ways each object can have gone: those in which a copy of it stands. Only directions that
agree with that are run. Where no one direction does, a test of the objects chooses between two.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.processes.finishing import Finisher
from agents.minds.rules.object_facts import for_cells, object_facts
from agents.minds.rules.predicates import Fact, Kind, Predicates, pack
from agents.minds.search.problem import Finding, Problem
from agents.minds.search.segmentations import segmentations
from dsl.cell_sets import CellSets, moved
from dsl.language.expression import INPUT, Argument, Expression, call
from dsl.language.values import DIRECTIONS, Grid, Mask, Step
from dsl.ops import colours, contacts, copies, logic, marks, motions, physics, relations
from dsl.ops import objects as ops
from dsl.perception.objects import Objects

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# How many ways of giving the objects their directions are run, for each cut into objects.
_TRIED = 6
# The share of the objects that left which must be found again.
_LEAST_FOUND = 0.7
# How many tests may choose between two directions, the cheapest first.
_TESTS = 150
_CONTACT_COSTS = {"block": 0.0, "push": 1.0, "pass": 1.0, "sweep": 1.0}
_STILL = Step(0, 0)
_CUTS = ("strokes", "pieces", "figures", "blocks", "cells")
_TESTED_RELATIONS = ("in_line_same_colour", "same_colour", "same_shape", "container", "nearest")
_RELATIONS = ("largest", "larger_same_colour", "other_colour", "in_line", "in_line_larger", "same_colour")


def sliders(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size or not things_move(problem):
        return
    finisher, palettes = Finisher(problem), [set(output.tobytes()) for output in problem.outputs]
    for found in segmentations(problem.batch, _CUTS):
        scenes: Sequence[Objects] = problem.batch.values(found) or ()
        if max(scene.count for scene in scenes) > physics.MAX_SLIDING:
            continue
        ways = np.concatenate(
            [_ways(scene, output) for scene, output in zip(scenes, problem.outputs, strict=False)]
        )
        problem.meter.spend(150 * len(problem.outputs) + 25 * len(ways))
        # An object whose colour is gone from the output has vanished, and is not looked for.
        mains = [ops.colour_of(scene, "main").tolist() for scene in scenes]
        remains = [each in shown for main, shown in zip(mains, palettes, strict=False) for each in main]
        left = ~ways[:, 1, 1] & np.array(remains, np.bool_)
        if not left.any() or ways[left].any(axis=(1, 2)).mean() < _LEAST_FOUND:
            continue
        facts = _cell_facts(found)
        for steps, cost in _directions(problem, found, ways):
            for contact, extra in _CONTACT_COSTS.items():
                moves = call(physics.slid, found, steps, contact)
                if not _begins_well(problem, found, moves):
                    continue
                program = call(logic.stack, call(marks.draw, call(copies.relocated, found, moves)), INPUT)
                trail = call(marks.draw, call(physics.swept, found, moves))
                yield from finisher.offer(program, 3.5 + cost + extra, trail, facts)
                if finisher.fits:
                    break
        if finisher.fits:
            return
    yield from finisher.finished()


def _begins_well(problem: Problem, found: Expression, moves: Expression) -> bool:
    """Whether most cells that arrive somewhere in the first demonstration find a colour there."""
    [scene, *_], [steps] = problem.batch.values(found) or (), problem.batch.compute(moves, first=1) or ()
    problem.meter.spend(30 + 12 * scene.count)
    drawn = copies.relocated(scene, steps).table
    arrived = drawn[drawn[:, marks.INK] != 0, marks.CELL]
    return bool(np.count_nonzero(problem.outputs[0].ravel()[arrived]) >= _LEAST_FOUND * len(arrived))


def things_move(problem: Problem) -> bool:
    """Whether most demonstrations have a colour that both leaves some cells and comes to others."""
    pairs = list(zip(problem.inputs, problem.outputs, strict=False))
    problem.meter.spend(15 * len(pairs))
    moving = [set(one[one != other].tobytes()) & set(other[one != other].tobytes()) - {0} for one, other in pairs]
    return 2 * sum(map(bool, moving)) > len(pairs)


def _ways(found: Objects, output: Grid) -> Mask:
    """For each object and each step plus one: whether the output has its main cells somewhere that way."""
    sets, mains = CellSets(output.shape), ops.colour_of(found, "main")
    bodies = sets.of_labels(np.where(found.grid == ops.spread(found, mains), found.labels, -1), found.count)
    shown = {colour: sets.of(output == colour) for colour in set(mains.tolist())}
    ways = np.zeros((found.count, 3, 3), np.bool_)
    for index, (body, colour) in enumerate(zip(bodies, mains.tolist(), strict=True)):
        ways[index, 1, 1] = body & shown[colour] == body
        for step in DIRECTIONS:
            cells, offset = body, sets.offset(step)
            while (cells := moved(cells, offset)) & sets.inside == cells != 0:
                if cells & shown[colour] == cells:
                    ways[index, step.dy + 1, step.dx + 1] = True
                    break
    return ways


def _directions(problem: Problem, found: Expression, ways: Mask) -> list[tuple[Expression, float]]:
    """Steps that the objects which left can have taken, with their costs. Most of those that stayed get none."""
    shown, left = len(problem.outputs), ~ways[:, 1, 1]
    distinct: dict[bytes, tuple[Expression, Mask, Mask]] = {}
    for steps in sorted(_steps(problem, found), key=lambda steps: steps.cost):
        if values := problem.batch.values(steps):
            dy, dx = np.sign(np.concatenate(values)).T
            agrees = ways[np.arange(len(ways)), dy[: len(ways)] + 1, dx[: len(ways)] + 1]
            distinct.setdefault(dy.tobytes() + dx.tobytes(), (steps, agrees, (dy | dx)[: len(ways)] != 0))
    options = [steps for steps, _, _ in distinct.values()]
    # An object that stayed may have been blocked, and one that left without a step may have been pushed.
    errors = np.array(
        [np.where(left, ~agrees * (1 + 3 * goes), 0.1 * goes) for _, agrees, goes in distinct.values()]
    )
    errors[:, ~ways.any(axis=(1, 2))] = 0
    costs = np.array([steps.cost * (steps.arguments[-1] != _STILL) for steps in options])
    facts = [known for known in object_facts(found) if known.cost < 1.6] + _relational_facts(found)
    table = np.full((len(facts), -(-len(ways) // 64) * 64), -1, np.int32)
    table[:, : len(ways)] = [
        np.concatenate((problem.batch.values(each.expression) or ())[:shown]) for each in facts
    ]
    tests = Predicates(facts, table, np.arange(len(facts), dtype=np.int32)[:, np.newaxis], pack(table[0] >= 0))
    chosen = np.unpackbits(tests.bits.T.copy().view(np.uint8), axis=1, bitorder="little")[:, : len(ways)]
    cheapest = np.argsort(tests.costs, kind="stable")[:_TESTS]
    within = 3 * chosen[cheapest] @ errors.T + costs / 2
    without = 3 * errors.sum(axis=1) + costs - within
    problem.meter.spend(400 + tests.work + 25 * len(options) + 5 * len(facts) + within.size * len(ways) / 300)
    ranked = [
        (3 * error + steps.cost / 2, steps, steps.cost)
        for steps, error in zip(options, errors.sum(axis=1), strict=True)
    ]
    # Steps that agree as well as any are run even if they cost more, since they may answer the test differently.
    totals = errors.sum(axis=1)
    rivals = [ranked[index] for index in np.flatnonzero(totals == totals.min())[: _TRIED // 2].tolist()]
    ranked = [*dict.fromkeys([*sorted(ranked, key=_first)[: _TRIED // 2], *rivals])]
    badness = within.min(axis=1) + without.min(axis=1) + tests.costs[cheapest] / 2
    for row in np.argsort(badness, kind="stable")[:_TRIED].tolist():
        one, other, test = options[within[row].argmin()], options[without[row].argmin()], int(cheapest[row])
        if one is not other and one.arguments[-1] != _STILL:
            steps = call(physics.steps_if, tests.expression(test), one, other)
            ranked.append(
                (
                    badness[row],
                    steps,
                    costs[within[row].argmin()] + costs[without[row].argmin()] + tests.costs[test],
                )
            )
    return [
        (steps, float(cost)) for badness, steps, cost in sorted(ranked, key=_first) if badness < 6 + 3 * left.sum()
    ]


def _relational_facts(found: Expression) -> list[Fact]:
    """Whether an object has a partner at all, and the partner's colour."""
    main = call(ops.colour_of, found, "main")
    theirs = [
        call(relations.their_colour, call(relations.partner, found, name), main) for name in _TESTED_RELATIONS
    ]
    return [Fact(each, Kind.COLOUR, 1.2) for each in theirs]


def _cell_facts(found: Expression) -> list[Fact]:
    """What tells the objects that vanish or change colour from the others, at the cells where they stood."""
    known = [Fact(call(ops.measure, found, "size"), Kind.NUMBER, 0.8), *_relational_facts(found)]
    return [Fact(call(colours.colour_count, INPUT), Kind.NUMBER, 2.0), *(for_cells(found, each) for each in known)]


def _first(entry: tuple[float, Expression, float]) -> float:
    return entry[0]


def gravities(problem: Problem) -> Iterator[Expression]:
    """Sides that each grid marks for itself."""
    marked: list[Argument] = [*problem.shared_colours, call(colours.rarest, INPUT)]
    for each in (INPUT, *(call(colours.only, INPUT, colour) for colour in marked)):
        yield call(physics.marked_side, each)


def _steps(problem: Problem, found: Expression) -> Iterator[Expression]:
    yield from (call(motions.all_go, found, step) for step in (_STILL, *DIRECTIONS))
    main = call(ops.colour_of, found, "main")
    partners = [call(relations.partner, found, relation) for relation in _RELATIONS]
    kinds = [call(logic.equal, main, each) for each in problem.shared_colours]
    partners += [call(relations.nearest_of, found, kind) for kind in kinds]
    own = [
        call(physics.to_own_side, found),
        *(call(motions.all_go, found, side) for side in gravities(problem)),
        *(call(motions.pointing, found, pointer) for pointer in motions.POINTERS),
        *(call(relations.toward, found, each) for each in partners),
        *(_drawn_to(found, kind) for kind in kinds),
        call(contacts.outward, found, call(ops.objects, INPUT, "figures")),
    ]
    for steps, is_reversed in product(own, (False, True)):
        yield call(motions.backwards, steps) if is_reversed else steps


def _drawn_to(found: Expression, kind: Expression) -> Expression:
    """Objects of this kind stay, and the others face where one of them is closest."""
    sides = call(contacts.closest_side, found, call(contacts.closest_of, found, kind))
    return call(physics.steps_if, kind, call(motions.all_go, found, _STILL), sides)
