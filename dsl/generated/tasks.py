"""Drawing a task: a recipe, its blanks filled in, and scenes on which every step matters."""

from collections.abc import Sequence
from functools import cache, reduce
from string import Template

import numpy as np
from numpy.random import Generator

from dsl.generated import FAMILIES, scenes
from dsl.generated.recipes import CELL_STEPS, CHOICES, NARROW_STEPS, OBJECT_STEPS, OPENING_STEPS, WHOLE_GRID_STEPS
from dsl.grid import Grid, same
from dsl.kernels import prepare_all
from dsl.language.expression import INPUT, Expression
from dsl.ops import all_operations
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program
from dsl.programs.stages import followed_by
from dsl.task import Puzzle, Task

# These were chosen by hand, not measured.
# Three demonstrations and a test, as is usual in ARC.
_PAIRS = 4
# More tries would keep recipes that rarely apply, and take longer to give up on those that never do.
_SCENE_TRIES = 12
# Larger outputs would allow more enlarging steps, and make each task slower to solve.
_MAX_SIDE = 20
# With fewer recurring runs of steps, a library finds them sooner and has less to learn.
_HABITS = 12
_HABITS_SEED = 0


def generated_tasks(count: int, seed: int, families: Sequence[str] = FAMILIES) -> tuple[Task, ...]:
    """The families take turns. A larger count begins with the same tasks."""
    all_operations()
    prepare_all()
    rng = np.random.default_rng(seed)
    return tuple(generated_task(rng, families[index % len(families)], index + 1) for index in range(count))


def generated_task(rng: Generator, family: str, number: int = 1) -> Task:
    while True:
        recipe, scene = _recipe(rng, family)
        *palette, new = (1 + rng.permutation(8)[:4]).tolist()
        steps = [_filled(rng, step, palette, new) for step in recipe]
        pairs: list[tuple[Grid, Grid]] = []
        for _ in range(_SCENE_TRIES):
            after = _result(steps, before := scene(rng, palette))
            pairs += [] if after is None else [(before, after)]
            if len(pairs) == _PAIRS:
                *demonstrations, (test_input, answer) = pairs
                puzzle, program = Puzzle(tuple(demonstrations), (test_input,)), reduce(followed_by, steps)
                return Task(f"{family}-{number}", puzzle, (answer,), family=family, program=repr(program))


def _recipe(rng: Generator, family: str) -> tuple[list[str], scenes.Scene]:
    opening, scene = OPENING_STEPS[rng.integers(len(OPENING_STEPS))]
    acting = OBJECT_STEPS[rng.integers(len(OBJECT_STEPS))]
    if family == "habit":
        first, second = (_habits()[index] for index in rng.integers(_HABITS, size=2))
        rest = second if len(first + second) <= 5 and rng.random() < 0.5 else _steps(rng, 1)
        return first + rest if rng.random() < 0.5 else rest + first, scenes.speckles
    if family == "chain":
        return _steps(rng, int(rng.integers(3, 6))), scenes.speckles
    if family in NARROW_STEPS:
        return _steps(rng, int(rng.integers(4, 6)), NARROW_STEPS[family]), scenes.speckles
    if family == "cell":
        return [CELL_STEPS[rng.integers(len(CELL_STEPS))]], (scenes.shapes, scenes.speckles)[rng.integers(2)]
    if family == "object":
        return [acting], scenes.shapes
    return [opening, acting] if family == "relay" else [opening], scene


@cache
def _habits() -> list[list[str]]:
    """Runs of two or three steps that recur in every draw, so that there is something for a library to find."""
    rng = np.random.default_rng(_HABITS_SEED)
    return [_steps(rng, 2 + index % 2) for index in range(_HABITS)]


def _steps(rng: Generator, count: int, steps: Sequence[str] = WHOLE_GRID_STEPS) -> list[str]:
    return [steps[index] for index in rng.permutation(len(steps))[:count]]


def _filled(rng: Generator, step: str, palette: list[int], new: int) -> Expression:
    blanks = {name: choices[rng.integers(len(choices))] for name, choices in CHOICES.items()}
    return parse_program(Template(step).substitute(blanks, old=rng.choice(palette), new=new))


def _result(steps: list[Expression], grid: Grid) -> Grid | None:
    """None unless it is a modest drawing that leaving out any step would change."""
    after = run_program(reduce(followed_by, steps), grid)
    if after is None or max(after.shape) > _MAX_SIDE or min(after.shape) < 2 or not np.ptp(after):
        return None
    shortcuts = (reduce(followed_by, steps[:index] + steps[index + 1 :], INPUT) for index in range(len(steps)))
    return None if any(same(run_program(shortcut, grid), after) for shortcut in shortcuts) else after.copy()
