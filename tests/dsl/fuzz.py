"""`python -m tests.dsl.fuzz SCENES [SEED]` runs random well-typed programs with extreme values on awkward grids.

A read beyond an array's end seldom crashes. To see those too, have Numba check every index, in a cache of its own:

    NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python -m tests.dsl.fuzz 250

Programs grow from the bottom up. Each scene keeps the expressions that gave a value, and applies every operation
to some of those, so that few programs are wasted on a part that fails.
"""

import random
import re
import sys
import warnings
from collections import Counter, defaultdict

import numpy as np

from dsl.generated import scenes
from dsl.inputs import InputError
from dsl.kernels import prepare_all
from dsl.language.checking import CheckedBatch, type_of
from dsl.language.evaluation import Batch
from dsl.language.expression import INPUT, text_of
from dsl.language.types import Type
from dsl.language.values import DIRECTIONS, Step
from dsl.ops import all_operations
from dsl.programs.parsing import parse_expression
from tests.support import ROOT

STORED = (ROOT / "tests" / "stored" / "language-1.json").read_text()
EXAMPLES = (ROOT / "tests" / "dsl" / "operation_examples.txt").read_text()
LITERALS = {
    Type.NUMBER: [*range(-2, 12), *[1, 2, 3] * 4, 29, 30, 31, -30, 60, 255, 256, 10**8, 2**31 - 1, 1 - 2**31],
    Type.STEP: [*DIRECTIONS * 2, Step(0, 0), Step(2, -1), Step(0, 7), Step(-60, 60), Step(60, 0), Step(10**8, 0)],
    Type.TEXT: [
        *sorted(set(re.findall(r"'([^'\n]*)'", STORED + EXAMPLES))),
        "00;00",
        ".",
        ";".join(["1" * 30] * 30),
    ],
}
PASSES = 3
MAX_CHARACTERS = 600
# What a kernel raises under NUMBA_BOUNDSCHECK. NumPy's own messages name the index.
OUT_OF_BOUNDS = "index is out of bounds"


def fuzz(scene_count, seed):
    """Raises on the first fault. Returns how often each operation gave a value, and how often each outcome was."""
    operations = list(all_operations().values())
    prepare_all()
    applied, outcomes = Counter(), Counter()
    for scene in range(scene_count):
        rng = random.Random(f"{seed}-{scene}")
        grid = _grid(scene, np.random.default_rng([seed, scene]))
        before, pool = grid.copy(), defaultdict(list, {Type.GRID: [INPUT]})
        batch = CheckedBatch([grid])
        # These objects have cells outside their boxes, or more cells than their size.
        if scene % 4 == 3:
            _run(f"{rng.choice(['territories', 'boxes'])}(objects(input, 'pieces'))", batch, pool)
        # Some operations apply only to grids that fit each other, and get more tries until they have.
        lagging = [each for each in operations if scene > 1 and not applied[each.name]] * 100
        for operation in rng.sample(operations * PASSES, len(operations) * PASSES) + lagging:
            if text := _call(operation, pool, rng):
                try:
                    outcome = _run(text, batch, pool)
                    assert np.array_equal(grid, before), "the input was changed"
                except Exception as error:
                    error.add_note(f"seed {seed}, scene {scene}: {text} on {before.tolist()}")
                    raise
                outcomes[outcome] += 1
                applied[operation.name] += outcome == "gave a value"
    return +applied, outcomes


def _grid(scene, rng):
    sides = rng.choice([1, 2, 3, 4, 5, 6, 8, 11, 30], 2)
    noise = rng.integers(1, rng.integers(2, 11), sides) * (rng.random(sides) < rng.choice([0, 0.1, 0.5, 0.9, 1]))
    panels = np.pad(rng.integers(0, 3, (2, 2, 2, 2)), [(0, 0), (0, 1), (0, 0), (0, 1)], constant_values=5)
    shapes = scenes.shapes(rng, [1, 2, 3])
    speckled = np.where(rng.random(shapes.shape) < 0.1, 4, shapes)
    return np.array([noise, shapes, noise, panels.reshape(6, 6)[:5, :5], noise, speckled][scene % 6], np.uint8)


def _call(operation, pool, rng):
    signature, arguments = operation.signature, []
    for parameter in signature.fixed + signature.repeated * rng.randint(1, 3):
        kind = rng.choice(parameter.domain.types)
        literals = LITERALS.get(kind, [])
        if parameter.domain.allows and rng.random() < 0.95:
            literals = list(filter(parameter.domain.allows, literals))
        options = pool[kind] if pool[kind] and (not literals or rng.random() < 0.4) else literals
        if not options:
            return None
        # The first few are used most, so that values often belong to the same grid or objects.
        is_early = options is pool[kind] and rng.random() < 0.5
        arguments.append(text_of(rng.choice(options[:2] if is_early else options)))
    text = f"{operation.name}({', '.join(arguments)})"
    if operation.name == "this_object" and pool[Type.OBJECTS]:
        # It applies only inside `each_object`.
        return f"each_object({text_of(rng.choice(pool[Type.OBJECTS]))}, where({text}, {rng.randrange(10)}))"
    return text


def _run(text, batch, pool):
    try:
        expression = parse_expression(text)
    except InputError:
        return "refused"
    # Each program has the limits to itself, and shares only the values of its parts.
    batch.limits.work = batch.limits.bytes = 0
    try:
        with warnings.catch_warnings(action="error"):
            values = batch.values(expression)
    except InputError:
        return "over a limit"
    except ValueError as error:
        assert not str(error).endswith(OUT_OF_BOUNDS), "a kernel went beyond an array"
        return "stopped by a check"
    if values is None:
        return "did not apply"
    if type_of(expression) is Type.GRID:
        assert np.array_equal(values[0], Batch(batch.inputs).values(expression)[0]), "checking changed the result"
    if len(text) <= MAX_CHARACTERS:
        pool[type_of(expression)].append(expression)
    return "gave a value"


if __name__ == "__main__":
    applied, outcomes = fuzz(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
    least = min(applied.values())
    print(f"{outcomes.total():,} programs, no fault: {dict(outcomes.most_common())}")
    print(f"{len(applied)} of {len(all_operations())} operations gave a value, each at least {least} times")
