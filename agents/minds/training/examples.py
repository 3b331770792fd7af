"""Tasks whose programs are known, from a study or generated, and fresh variations on them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from numpy.random import Generator

from agents.minds.training.study import ProgramRecord, StudyRecord, ViewRecord
from agents.packing import unpacked_grid
from dsl.generated.tasks import generated_task
from dsl.grid import Grid, same
from dsl.language.expression import Expression, call
from dsl.ops.forms import then
from dsl.programs.parsing import parse_program
from dsl.programs.running import run_program

# Each with what undoes it.
CHANGES = (
    ("flip(input, down)", "flip(input, down)"),
    ("rotate(input, 1)", "rotate(input, 3)"),
    ("pad(input)", "trim(input)"),
    ("scale(input, 2)", "shrink(input, 2)"),
    ("unfold(input, right)", "half(input, left)"),
)
# The numbers below were set by hand, and no measurement of any one of them is on record.

# How many right programs and wrong ones a task gives, the cheapest first. More add variety, and coincidences.
_PROGRAMS_A_TASK = 3
_BY_PRODUCTS_A_TASK = 8
# A longer wrong program is too unlike a real rule to learn from.
_MAX_BY_PRODUCT_COST = 30.0
# Few real tasks have more demonstrations, and each takes time to sketch.
_MAX_PAIRS = 5


@dataclass(frozen=True)
class Example:
    program: Expression
    pairs: tuple[tuple[Grid, Grid], ...]


@dataclass(frozen=True)
class Topic:
    """A source of examples. `programs` show which tokens its examples have."""

    draw: Callable[[Generator], Example]
    programs: Sequence[Expression]


def studied_topic(records: Sequence[StudyRecord], solved: bool) -> Topic | None:
    """The programs that solved their tasks; or those that did not, each as the task that it does solve."""
    tasks = [examples for each in records if (examples := list(_examples(each, solved)))]

    def draw(rng: Generator) -> Example:
        examples = tasks[rng.integers(len(tasks))]
        return examples[rng.integers(len(examples))]

    return Topic(draw, [example.program for examples in tasks for example in examples]) if tasks else None


def generated_topic(family: str, rng: Generator, samples: int) -> Topic:
    draw = partial(_generated, family)
    return Topic(draw, [draw(rng).program for _ in range(samples)])


def varied(example: Example, rng: Generator, change_chance: float) -> Example:
    """Some of its pairs; and perhaps another problem, with only the inputs or only the outputs changed.

    Turning or recolouring both would teach nothing, since a sketch is the same for those.
    """
    count = rng.integers(min(2, len(example.pairs)), min(_MAX_PAIRS, len(example.pairs)) + 1)
    example = Example(
        example.program, tuple(example.pairs[index] for index in rng.permutation(len(example.pairs))[:count])
    )
    if rng.random() >= change_chance:
        return example
    change, undo = map(_parsed, CHANGES[rng.integers(len(CHANGES))])
    pairs: list[tuple[Grid | None, Grid | None]]
    if rng.random() < 0.5:
        program, pairs = call(then, undo, example.program), [(run_program(change, a), b) for a, b in example.pairs]
    else:
        program, pairs = (
            call(then, example.program, change),
            [(a, run_program(change, b)) for a, b in example.pairs],
        )
    whole = tuple((a, b) for a, b in pairs if a is not None and b is not None)
    return Example(program, whole) if whole else example


_parsed = cache(parse_program)


def _generated(family: str, rng: Generator) -> Example:
    task = generated_task(rng, family)
    return Example(parse_program(task.program), task.puzzle.demonstrations)


def _examples(record: StudyRecord, solved: bool) -> Iterator[Example]:
    chosen: dict[str, tuple[ProgramRecord, ViewRecord]] = {}
    for searched in record.searched:
        for found in searched.found:
            if found.is_right == solved and (solved or found.cost <= _MAX_BY_PRODUCT_COST):
                chosen.setdefault(found.program, (found, searched))
    most = _PROGRAMS_A_TASK if solved else _BY_PRODUCTS_A_TASK
    for found, searched in sorted(chosen.values(), key=lambda pair: pair[0].cost)[:most]:
        yield from _relabelled(parse_program(found.program), list(map(unpacked_grid, searched.inputs)))


def _relabelled(program: Expression, inputs: Sequence[Grid]) -> Iterator[Example]:
    """The task that the program solves; and, if it has a first step, the task that is left after that."""
    results = ((grid, run_program(program, grid)) for grid in inputs)
    pairs = tuple((before, after) for before, after in results if after is not None and not same(before, after))
    if pairs:
        yield Example(program, pairs)
    match program.arguments:
        case (Expression() as first, Expression() as rest) if program.operation.function is then:
            yield from _relabelled(
                rest, [grid for each in inputs if (grid := run_program(first, each)) is not None]
            )
