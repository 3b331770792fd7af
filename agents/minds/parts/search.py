"""Which readings are tried, on which goals."""

from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from agents.minds.parts.collages import collages
from agents.minds.parts.fittings import inlays, jigsaws, piles
from agents.minds.parts.lines import repeated_lines
from agents.minds.parts.plans import fixed_motifs
from agents.minds.parts.products import products
from agents.minds.parts.regions import Regions
from agents.minds.parts.rows import bar_rows, copy_rows, line_rows
from agents.minds.parts.slots import coloured_slots
from agents.minds.parts.tables import divisions, sequels, summaries, tables, wrappings
from agents.minds.parts.things import all_things
from agents.minds.parts.windows import located, reductions, rolls
from agents.minds.search.problem import Finding, Problem
from agents.minds.synthesis.candidate_pool import CandidatePool
from agents.minds.synthesis.canvases import IRREGULAR
from agents.minds.synthesis.goals import Goal
from agents.minds.synthesis.last_steps import last_steps
from dsl.grid import fingerprint
from dsl.language.expression import INPUT, Argument, call
from dsl.language.values import DOWN_LEFT
from dsl.ops import colours, painting, panels, resizing, selection
from dsl.ops.geometry import flip, rotate, trim
from dsl.ops.objects import objects

# Set by hand. The demonstrations' outputs can be undone in many ways only where they are too plain to tell much.
_MAX_GOALS = 5
# Set by hand. Regions would explain a smaller output only by chance.
_LEAST_CELLS = 4
# Set by hand. First steps seldom help and repeat every reading, so they wait until a step has this much work.
_LEAST_WORK = 1_000_000


def built_from_parts(problem: Problem) -> Iterator[Finding]:
    """The readings that say which objects were used."""
    yield from line_rows(problem, problem.outputs)
    if problem.keeps_size and not any(last_steps(problem)):
        return
    pool, scenes = CandidatePool(problem), all_things(problem)
    goals, turns = _goals(pool)
    for goal in goals:
        grids = goal.grids
        rows = chain(bar_rows(scenes, grids), *(copy_rows(things, grids) for things in scenes))
        yield from _finished(goal, rows)
        if min(grids[0].shape) == 1:
            turns.append(_transposed(goal))
    for goal in (*goals, *turns):
        divided = divisions(problem, goal.grids) if goal in goals else ()
        yield from _finished(goal, chain(*(summaries(things, goal.grids) for things in (*scenes, *divided))))
    for program in () if problem.keeps_size else chain(reductions(problem), sequels(problem)):
        yield from pool.offer(program)
    for goal, kind, things in product(goals, (piles, tables, wrappings, jigsaws), scenes):
        yield from pool.offer_all(kind(things, goal.grids))
    for goal in (*goals, *turns):
        yield from _finished(goal, located(scenes, problem, goal.grids))
    if not problem.keeps_size:
        yield from coloured_slots(problem, scenes, problem.outputs)
        yield from pool.near_misses()


def built_from_regions(problem: Problem) -> Iterator[Finding]:
    """The readings that take a few regions of the input whole."""
    if problem.keeps_size or max(output.size for output in problem.outputs) < _LEAST_CELLS:
        return
    pool, scenes, regions = CandidatePool(problem), all_things(problem), Regions(problem)
    yield from repeated_lines(problem, problem.outputs)
    yield from rolls(problem, regions, problem.outputs)
    regions.add_chosen(scenes, problem.outputs)
    for region in regions.plain:
        yield from pool.offer(region.expression) if problem.has_output_shapes(region.grids) else ()
    for goal in _goals(pool)[0][:2]:
        yield from _finished(goal, fixed_motifs(problem, regions, goal.grids))
        yield from _finished(goal, products(problem, regions, goal.grids))
    yield from collages(problem, regions, problem.outputs)
    yield from pool.offer_all(inlays(scenes, regions, problem.outputs))
    yield from pool.near_misses()


def _goals(pool: CandidatePool) -> tuple[list[Goal], list[Goal]]:
    """The distinct ones, and apart from them those that only turn the outputs."""
    distinct: dict[tuple[bytes, ...], Goal] = {}
    for goal in pool.goals:
        distinct.setdefault(tuple(map(fingerprint, goal.grids)), goal)
    turns = [goal for goal in distinct.values() if goal.finish(INPUT).operation.function in (flip, rotate)]
    return [goal for goal in distinct.values() if goal not in turns][pool.problem.keeps_size : _MAX_GOALS], turns


def _transposed(goal: Goal) -> Goal:
    return Goal(tuple(grid.T for grid in goal.grids), lambda program: goal.finish(call(flip, program, DOWN_LEFT)))


def _finished(goal: Goal, findings: Iterator[Finding]) -> Iterator[Finding]:
    for finding in findings:
        yield Finding(goal.finish(finding.program), finding.cost + goal.finish(INPUT).cost)


def built_after_a_step(problem: Problem) -> Iterator[Finding]:
    """The same readings, of an input that is first rid of noise or scenery, or cut down to one region."""
    if problem.keeps_size:
        return
    if problem.meter.left < _LEAST_WORK:
        # Running out of work is how a search asks the agenda for a later turn with more.
        problem.meter.part(0).spend(1)
    inks: list[Argument] = [
        call(colours.commonest, INPUT),
        call(colours.rarest, INPUT),
        *problem.shared_colours[:3],
    ]
    steps = [call(painting.despeckle, INPUT), *(call(colours.without, INPUT, ink) for ink in inks)]
    steps += [call(each, INPUT) for each in (resizing.squeeze, resizing.compact, panels.panel_colours)]
    widest = call(selection.picked_box, call(objects, INPUT, "figures"), "widest")
    steps += [widest, call(trim, widest), *(call(panels.panel, INPUT, index) for index in (0, -1))]
    steps.append(IRREGULAR)
    seen = {tuple(map(fingerprint, problem.inputs))}
    for step in steps:
        grids = problem.batch.values(step)
        if grids and all(map(np.ptp, grids)) and (key := tuple(map(fingerprint, grids))) not in seen:
            seen.add(key)
            rest = problem.starting_from(grids)
            yield from (finding.after(step) for finding in chain(built_from_parts(rest), built_from_regions(rest)))
