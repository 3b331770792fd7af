"""What the objects of a scene might have drawn, the likeliest first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from agents.minds.objects.partners import carried_moves, close_steps
from agents.minds.objects.scene import Scene
from agents.minds.objects.stamps import learned_stamps
from agents.minds.search.problem import Problem
from dsl.language.expression import Expression, call
from dsl.language.values import DIRECTIONS, DOWN, DOWN_RIGHT, RIGHT, Step
from dsl.ops import beams, contacts, copies, logic, marks, matches, motions, paths, reflections, relations, shapes
from dsl.ops import objects as ops

# The numbers below were set by hand, and no measurement of any one of them is on record.

# A direction is tried if beams along it reach this share of the changed cells. Each brings dozens of actions.
_LEAST_COVER = 0.05
# How many fixed moves are tried, and how many kinds of partner get the costlier drawings. More cost work in every
# scene.
_COMMON_MOVES = 4
_CHIEF_PARTNERS = 5
# Matching objects against each other is slow, so it is left out of busier scenes.
_MAX_COMPLETED_OBJECTS = 40
# The measured work of writing one action down.
_LISTING_WORK = 5

# Rays that turn are left to the walkers, who learn how.
_ENDINGS = ("edge", "blocked", "hit", "alike")
_FITS = (("body", 0), ("body", 1), ("contents", 0), ("mirrored_contents", 0))


def actions(scene: Scene, moves: Sequence[Step], erases: bool) -> Iterator[Expression]:
    """`moves` are the fixed ones. Where the outputs erase anything, a move may also leave its place blank."""
    for action in _drawings(scene, moves):
        scene.problem.meter.spend(_LISTING_WORK)
        yield action
        if erases and action.operation.function is copies.moved:
            yield call(copies.relocated, *action.arguments)


def _drawings(scene: Scene, moves: Sequence[Step]) -> Iterator[Expression]:
    found = scene.found
    yield from (call(shapes.shape, found, name) for name in shapes.SHAPES)
    for step in (Step(0, 0), *moves):
        yield call(copies.moved, found, call(motions.all_go, found, step))
    for step in (DOWN, RIGHT, DOWN_RIGHT):
        yield call(copies.flipped, found, call(motions.all_go, found, step))
    yield from (call(copies.rotated, found, quarters) for quarters in (1, 3))
    yield from learned_stamps(scene)
    if max(each.count for each in scene.objects) <= _MAX_COMPLETED_OBJECTS:
        yield from (call(matches.completed, found, likeness) for likeness in matches.LIKENESSES)
        yield from (call(matches.recurring, found, *how) for how in product(matches.CLUES, (1, 8)))
        yield from (call(matches.likened, found, turns) for turns in (1, 8))
        yield call(copies.moved, found, call(motions.into_hole, found))
    for partners in scene.partners:
        yield from _with_partner(found, partners)
    for steps in scene.distinct(carried_moves(found)):
        yield from (call(draw, found, steps) for draw in (copies.moved, copies.mirrored))
    yield from (
        call(reflections.image_in, found, call(relations.partner, found, name))
        for name in ("longest", "larger", "other_colour")
    )
    yield from (call(contacts.hinged, found, partners) for partners in scene.close_partners)
    for steps, fan in _promising_directions(scene):
        yield from _along(found, steps, fan)
    yield call(copies.moved, found, call(motions.snug, found))
    breadth, size = (call(ops.measure, found, name) for name in ("breadth", "size"))
    margins: tuple[Expression, ...] = (
        breadth,
        call(logic.quotient, breadth, 2),
        call(logic.linear, breadth, 1, -2),
        size,
    )
    margins += (call(ops.measure, found, "odd_cells"), call(ops.all_get, found, 2))
    yield from (call(shapes.grown, found, *how) for how in product(margins, ("with", "without")))
    for partners in scene.partners[:_CHIEF_PARTNERS]:
        yield from (call(draw, found, partners) for draw in (copies.echoed, paths.detour))
        yield from (call(copies.stretched_onto, found, partners, margin) for margin in (0, 1))
    for partners, how in product(scene.partners, _FITS):
        yield call(copies.refitted, found, partners, *how)


def _with_partner(found: Expression, partners: Expression) -> Iterator[Expression]:
    centred = call(relations.onto, found, partners)
    yield from (call(copies.copy_of, found, partners, anchor) for anchor in ("centre", "corner"))
    yield from (call(beams.link, found, partners, route) for route in beams.ROUTES)
    yield from (call(copies.moved, found, moves) for moves in (centred, call(relations.up_to, found, partners)))
    yield from (call(copies.moved, found, call(motions.along, centred, side)) for side in (DOWN, RIGHT))
    image = call(relations.opposite, found, partners)
    yield from (
        call(copies.mirrored, found, call(motions.along, image, side)) for side in (DOWN, RIGHT, DOWN_RIGHT)
    )
    yield call(copies.repeated, found, centred)
    yield call(copies.mirrored, found, call(relations.across, found, partners))


def _promising_directions(scene: Scene) -> list[tuple[Expression, str]]:
    """Those in which the objects face enough of the cells that change."""
    found, problem = scene.found, scene.problem
    own = [call(motions.pointing, found, pointer) for pointer in motions.POINTERS]
    own += [call(relations.toward, found, partners) for partners in scene.partners]
    own += close_steps(found, scene.close_partners)
    fixed = {step: call(motions.all_go, found, step) for step in DIRECTIONS}
    every = scene.distinct([*fixed.values(), *own, *(call(motions.backwards, steps) for steps in own)])
    options = [(steps, "one") for steps in every]
    options += [(fixed[step], "both") for step in (DOWN, RIGHT)] + [
        (call(motions.pointing, found, "long_side"), "both")
    ]
    options += [(fixed[step], "four") for step in (DOWN, DOWN_RIGHT)]
    changed = [(before != after).ravel() for before, after in zip(problem.inputs, problem.outputs, strict=False)]
    shares = np.concatenate([cells / (1 + cells.sum()) for cells in changed])
    covers = {}
    for steps, fan in options:
        rows = scene.marks(call(beams.beam, found, steps, "body", "edge", fan))
        hits = np.bincount(scene.joined.grids[rows[:, marks.OWNER]], shares[rows[:, marks.CELL]])
        covers[steps, fan] = sum(min(1.0, hit) for hit in hits.tolist()) / len(changed)
    problem.meter.spend(10 * len(options))
    promising = [option for option in options if covers[option] >= _LEAST_COVER]
    return sorted(promising, key=lambda option: -covers[option] / (2 + option[0].cost))


def _along(found: Expression, steps: Expression, fan: str) -> Iterator[Expression]:
    for origin, ending in product(beams.ORIGINS, _ENDINGS):
        if origin in ("body", "centre") or ending in ("edge", "blocked"):
            yield call(beams.beam, found, steps, origin, ending, fan)
    if fan != "one":
        return
    yield from (call(copies.moved, found, call(motions.slide, found, steps, how)) for how in motions.SLIDES)
    yield from (call(draw, found, steps) for draw in (copies.moved, copies.flipped))
    yield call(copies.moved, found, call(motions.times, steps, call(ops.measure, found, "size")))
    for gap, draw in product((0, 1, -1), (copies.moved, copies.mirrored, copies.repeated)):
        yield call(draw, found, call(motions.own_length, found, steps, gap))


def common_moves(problem: Problem) -> list[Step]:
    """The moves that most often take a colour of the input to where it newly is in the output."""
    votes: Counter[Step] = Counter()
    for before, after in zip(problem.inputs, problem.outputs, strict=False):
        sources, targets = np.argwhere(before), np.argwhere((before != after) & (after != 0))[:60]
        alike = before[tuple(sources.T)][:, np.newaxis] == after[tuple(targets.T)]
        moves = (targets - sources[:, np.newaxis])[alike] + 32
        counts = np.bincount(moves[:, 0] * 64 + moves[:, 1])
        for code in np.argsort(-counts, kind="stable")[:12].tolist():
            votes[Step(code // 64 - 32, code % 64 - 32)] += round(100 * counts[code] / (1 + len(targets)))
        problem.meter.spend(150 + alike.size / 40)
    return [step for step, count in votes.most_common(_COMMON_MOVES) if count]


def action_cost(action: Expression) -> float:
    """A stamp pays for what it spells out, blanks included, so that it cannot cheaply memorize an output."""
    if action.operation.name != "stamp":
        return action.cost
    pattern = str(action.arguments[1])
    return action.cost + sum(0.08 if letter in ".;" else 0.3 for letter in pattern)
