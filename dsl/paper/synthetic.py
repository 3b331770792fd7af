"""The paper's generated tasks: two demonstrations and a test, all changed by one or two operations."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from numpy.random import Generator

from dsl.grid import Grid, same
from dsl.paper.operations import BY_NAME, OPERATIONS, Program, catalogue, program_text, run_program
from dsl.task import Puzzle, Task

TASK_FAMILIES = ("geometry", "colour", "cross", "trap", "object")
# The largest output, and the share of an input's cells that are coloured. Changing either changes every seed's
# tasks. Neither was tuned by measurement.
_MAX_OUTPUT_SIDE = 12
_FILLED = 0.65

Pair = tuple[Grid, Grid]


def synthetic_tasks(count: int, seed: int, families: Sequence[str] = TASK_FAMILIES) -> tuple[Task, ...]:
    """The families take turns. A larger count begins with the same tasks."""
    rng = np.random.default_rng(seed)
    tasks = []
    for index in range(count):
        family = families[index % len(families)]
        program, (*demonstrations, (test_input, answer)) = draw_task(rng, family)
        puzzle = Puzzle(tuple(demonstrations), (test_input,))
        tasks.append(Task(f"{family}-{index + 1}", puzzle, (answer,), family=family, program=program_text(program)))
    return tuple(tasks)


def draw_task(rng: Generator, family: str) -> tuple[Program, list[Pair]]:
    programs = _programs_of(family)
    while True:
        program = programs[rng.integers(len(programs))]
        pairs = [pair for _ in range(3) if (pair := draw_pair(rng, program, _MAX_OUTPUT_SIDE))]
        if len(pairs) == 3 and _acceptance(family, program)(pairs):
            return program, pairs


def draw_pair(rng: Generator, program: Program, max_side: int) -> Pair | None:
    """None when the program fails on the drawn input, leaves it as it was, or makes it too large."""
    before = _draw_input(rng, program)
    after = run_program(program, before)
    if after is None or same(after, before) or max(after.shape) > max_side:
        return None
    return before, np.ascontiguousarray(after)


def _draw_input(rng: Generator, program: Program) -> Grid:
    cropped = BY_NAME["crop_bbox"] in program
    shape = (3, 3) if cropped or program[0].name == "tile2" else tuple(rng.integers(3, 6, size=2))
    colours = rng.integers(1, rng.integers(2, 6) + 1, size=shape)
    block: Grid = np.where(rng.random(shape) < _FILLED, colours, 0).astype(np.uint8)
    if not cropped:
        return block
    top, left = rng.integers(0, 3, size=2)
    return np.pad(block, ((top, 2 - top), (left, 2 - left)))


def _programs_of(family: str) -> list[Program]:
    if family == "trap":
        return [(BY_NAME["paint_largest"],)]
    if family == "cross":
        return [pair for pair in product(OPERATIONS, repeat=2) if pair[0].family != pair[1].family]
    return [(operation,) for operation in OPERATIONS if operation.family == family]


def _acceptance(family: str, program: Program) -> Callable[[Sequence[Pair]], bool]:
    if family == "trap":
        return lambda pairs: _one_colour_map_fits(pairs[:2]) and _misleads_colour_map(pairs)
    if family == "cross":
        return lambda pairs: True
    others = {operation.family for operation in OPERATIONS} - {program[0].family}
    rivals = [rival for other in others for depth in (1, 2) for rival in product(catalogue(other), repeat=depth)]
    return lambda pairs: not any(all(same(run_program(rival, a), b) for a, b in pairs[:2]) for rival in rivals)


def _colour_changes(pairs: Sequence[Pair]) -> set[tuple[int, int]]:
    return {change for a, b in pairs for change in zip(a.ravel().tolist(), b.ravel().tolist(), strict=True)}


def _one_colour_map_fits(pairs: Sequence[Pair]) -> bool:
    changes = _colour_changes(pairs)
    return len(dict(changes)) == len(changes)


def _misleads_colour_map(pairs: Sequence[Pair]) -> bool:
    learned = dict(_colour_changes(pairs[:2]))
    return any(learned.get(before, before) != after for before, after in _colour_changes(pairs[2:]))
