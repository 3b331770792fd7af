"""Grains that fall and pile up, and liquid that runs from springs and fills basins."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from agents.minds.processes.finishing import Finisher
from agents.minds.processes.sliding import gravities, things_move
from agents.minds.rules.cell_rules import BeamSettings, RuleLearner
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import fact
from agents.minds.rules.predicates import Fact, Kind
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of
from dsl.language.values import STRAIGHT, Mask, Step
from dsl.ops import colours, lines, logic, physics

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# Springs are tried only if the liquid would stand on this share of the drawn cells. Walkers find plain streams.
_LEAST_STANDING = 0.25
# How many flows are coloured, and how well one must agree with the drawn cells.
_COLOURED, _LEAST_OVERLAP = 2, 0.7
# A colour with more cells in a grid is scenery.
_MOST_SPRINGS = 12
_BEAM = BeamSettings(max_cost=20)


def grains(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size or not things_move(problem):
        return
    pairs = list(zip(problem.inputs, problem.outputs, strict=False))
    finisher, shifts = (
        Finisher(problem),
        [np.argwhere(after).sum(0) - np.argwhere(before).sum(0) for before, after in pairs],
    )
    problem.meter.spend(60 * len(pairs))
    if any(np.count_nonzero(before) != np.count_nonzero(after) for before, after in pairs):
        return
    left = [(before != 0) & (before != after) for before, after in pairs]
    loose = [each for each in _marks(problem) if _covers(problem, each, left)]
    for side in _sides(problem):
        if all(shift @ step >= 0 for shift, step in zip(shifts, problem.batch.values(side) or (), strict=False)):
            for mask, (extra, grain) in product(loose, enumerate(physics.GRAINS)):
                program = call(physics.poured, INPUT, mask, side, grain)
                yield from finisher.offer(program, program.cost + extra / 2)
    yield from finisher.finished()


def liquids(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    table = CellTable(problem)
    drawn = table.unlike(INPUT) & (table.flatten(problem.inputs) == 0)
    if 2 * np.count_nonzero(drawn) <= np.count_nonzero(table.unlike(INPUT)):
        return
    flows, blank = [], table.flatten(problem.inputs) == 0
    for side in _sides(problem):
        if _share_held(problem, side) < _LEAST_STANDING:
            continue
        reaching = [each for each in _springs(problem, side) if _reaches(table, each, side, drawn)]
        for springs, leaks, amount in product(reaching, physics.LEAKS, physics.AMOUNTS):
            flow = call(physics.flow, INPUT, springs, side, leaks, amount)
            if (row := table.row(flow)) is not None and (row == physics.STANDING).any():
                wets = (row >= least for least in (physics.FALLING, physics.RUNNING, physics.STANDING))
                overlap = max(np.count_nonzero(wet & drawn) / np.count_nonzero(wet & blank | drawn) for wet in wets)
                flows += [(flow.cost / 100 - overlap, flow)] if overlap >= _LEAST_OVERLAP else []
                problem.meter.spend(40 + table.cells / 40)
    for _, flow in sorted(flows, key=lambda pair: pair[0])[:_COLOURED]:
        roles = [call(logic.filled, INPUT, call(role, INPUT)) for role in (colours.commonest, colours.rarest)]
        facts = [Fact(flow, Kind.NUMBER, 0.0), *(fact(each, Kind.COLOUR, True) for each in (INPUT, *roles))]
        facts += [fact(call(lines.first, call(lines.look, INPUT, step)), Kind.COLOUR) for step in STRAIGHT]
        for finding in RuleLearner(table, facts).learn(INPUT, _BEAM):
            yield Finding(finding.program, finding.cost + flow.cost)


def _reaches(table: CellTable, springs: Expression, side: Argument, drawn: Mask) -> bool:
    """Whether the drawn cells are wet when liquid gets as far as it can."""
    rows = (table.row(call(physics.flow, INPUT, springs, side, each, "endless")) for each in ("sides", "none"))
    return any(row is not None and (row[drawn] >= 0).mean() >= _LEAST_OVERLAP for row in rows)


def _share_held(problem: Problem, side: Argument) -> float:
    """The share of the drawn cells that have something on both sides and drawn cells down to the ground."""
    held = total = 0
    for before, after, step in zip(problem.inputs, problem.outputs, problem.batch.values(side) or (), strict=False):
        before, after = physics.downward(before, step), physics.downward(after, step)
        drawn, full = (before == 0) & (after != 0), np.pad(after != 0, 1, constant_values=True)
        is_open = np.logical_or.accumulate(before[::-1] != 0)[::-1]
        is_open[-1] = True
        held += int((drawn & is_open & full[2:, 1:-1] & full[1:-1, 2:] & full[1:-1, :-2]).sum())
        total += int(drawn.sum())
        problem.meter.spend(50 + before.size / 50)
    return held / max(1, total)


def _sides(problem: Problem) -> list[Argument]:
    """The four, and those that vary from grid to grid."""
    varying = {problem.batch.values(side): side for side in reversed(list(gravities(problem)))}
    return [*STRAIGHT, *(side for steps, side in varying.items() if steps and len(set(steps)) > 1)]


def _marks(problem: Problem) -> list[Expression]:
    """Distinct masks: all that is coloured, one colour, or all but one."""
    roles: list[Argument] = [*problem.shared_colours, call(colours.rarest, INPUT), call(colours.commonest, INPUT)]
    masks = [call(logic.coloured, INPUT), *(call(logic.equal, INPUT, colour) for colour in roles)]
    masks += [call(logic.coloured, call(colours.without, INPUT, colour)) for colour in roles]
    masks = sorted(filter(problem.batch.values, masks), key=cost_of, reverse=True)
    return [*{b"".join(map(np.ndarray.tobytes, problem.batch.values(each) or ())): each for each in masks}.values()]


def _springs(problem: Problem, side: Argument) -> Iterator[Expression]:
    """Marks of one colour that are few, and rain along the opposite edge."""
    for mask in _marks(problem):
        if (
            mask.operation.name == "equal"
            and max(map(np.count_nonzero, problem.batch.values(mask) or ())) <= _MOST_SPRINGS
        ):
            yield mask
    if isinstance(side, Step):
        edge = call(logic.equal, call(lines.room, call(lines.look, INPUT, -side)), 0)
        yield call(logic.every, edge, call(logic.equal, INPUT, 0))


def _covers(problem: Problem, mask: Expression, cells: list[Mask]) -> bool:
    masks = problem.batch.values(mask)
    return bool(masks) and not any((each & ~shown).any() for each, shown in zip(cells, masks or (), strict=False))
