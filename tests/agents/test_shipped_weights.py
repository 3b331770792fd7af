"""The shipped weights are stale once the code would feed them other inputs, or raise them in another way.

`shipped_weights.json` records, with each file's hash, how the code behaved when the file was raised: the networks'
inputs for a fixed task, and the result of a very short raising. No source text is compared, so moving or renaming
code changes nothing. `make weights` raises them again, and then records them by running this module.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from msgspec import convert, structs
from threadpoolctl import threadpool_limits

from agents.core.augmented import lay_out
from agents.core.canvases import find_canvases
from agents.core.chooser import Shortlist, statistics
from agents.core.hyperparameters import Hyperparameters
from agents.core.meta_weights import MetaWeights
from agents.core.upbringing import Core
from agents.learning.weights import read_weights
from agents.minds.guidance.inputs import KINDS
from agents.minds.guidance.sketch import sketch
from agents.minds.search.evidence import EvidenceWeights
from agents.registry import built_in_upbringings, load_upbringing, raised_weights
from agents.solver import quietly
from dsl.language.evaluation import Meter
from dsl.named_sets import learnable_tasks
from dsl.ops import all_operations

pytestmark = pytest.mark.usefixtures("kernels")

RECORD = Path(__file__).with_name("shipped_weights.json")
FILES = {name: each.weights for name, each in sorted(built_in_upbringings().items()) if each.weights}
STALE = "are stale: run make weights"
# Another kind of CPU rounds differently, and training lets that grow.
INPUT_TOLERANCE, RAISING_TOLERANCE = 1e-4, 0.02


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def checksum(array):
    """It changes when any value does, or when two change places; but hardly at all with rounding."""
    values = np.ravel(array).astype(float)
    return float(values @ np.cos(np.arange(len(values))))


@cache
def probe_puzzles():
    return [task.puzzle for task in learnable_tasks()[:3]]


def inputs(upbringing):
    """What the networks are told of a few tasks, and the names that give their inputs and outputs a meaning."""
    puzzles = probe_puzzles()
    if isinstance(upbringing, Core):
        prices = MetaWeights.neutral(8, 1).prices
        tables = [lay_out(next(find_canvases(puzzle, Meter(1e6))), [0, 5], prices, Meter()) for puzzle in puzzles]
        parts = ("plain", "codes", "sources", "links")
        sums = {part: sum(checksum(getattr(table, part)) for table in tables) for part in parts}
        return sums | {
            "chooser": choosers_inputs(tables[0]),
            "hand-set": checksum(np.log(Hyperparameters())),
        }
    return {
        "sketch": checksum([sketch(puzzle.inputs, puzzle.outputs) for puzzle in puzzles]),
        "kinds of view": " ".join(KINDS),
        "evidence": len(EvidenceWeights._fields),
        "operations": digest(" ".join(sorted(all_operations())).encode()),
    }


def choosers_inputs(data):
    """For a made-up shortlist, since rounding breaks the ties of a real one."""
    cells, rows = np.concatenate(data.cells_of(range(data.demonstrations))), np.arange(40)
    tests, grads = data.codes[rows] > 1, np.random.default_rng(0).normal(size=(len(cells), 8))
    ranges, columns = np.tile([2, 16], (len(rows), 1)), tests[:, cells].T.astype(float)
    found = Shortlist(cells, rows, ranges, tests, columns, grads, np.eye(8), rows + 1.0, 0.5)
    return checksum(statistics(data, found).mean(axis=0))


def short_raising(upbringing):
    """The size of each array, from the shipped curriculum cut short."""
    short = {"episodes": 8} if isinstance(upbringing, Core) else {"rounds": 6, "study_work": 100_000}
    curriculum = structs.replace(upbringing.curriculum, study_tasks=6, **short)
    with threadpool_limits(1):
        weights = raised_weights(structs.replace(upbringing, curriculum=curriculum), quietly, 1)
    # After only four of the core's trials, these differ from one kind of CPU to another.
    unsteady = ("log_scales.", "chooser.b", "uses")
    weights = {name: each for name, each in weights.items() if not name.startswith(unsteady)}
    sizes = {name: float(np.linalg.norm(array)) for name, array in weights.items() if array.dtype.kind == "f"}
    names = {name: digest(array.tobytes()) for name, array in weights.items() if name not in sizes}
    if "trust" in weights:
        sizes["order of trust"] = float(weights["trust"] ** 2 @ np.arange(len(weights["trust"])))
    return dict(sorted((sizes | names).items()))


def recorded(mind, part, **tolerance):
    values = json.loads(RECORD.read_text())[mind][part]
    return {
        name: pytest.approx(each, **tolerance) if isinstance(each, float) else each for name, each in values.items()
    }


@pytest.mark.parametrize("mind", FILES)
def test_the_file_is_the_recorded_one_and_has_the_shipped_curriculum(mind):
    curriculum, (_, label) = load_upbringing(mind).curriculum, read_weights(FILES[mind], mind)
    # The pair lists that they were also raised on are not in the package, so no upbringing can name them.
    raised = {key: value for key, value in label.curriculum.items() if key != "tasks"}
    assert convert(raised, type(curriculum)) == curriculum, f"{mind}'s weights {STALE}"
    assert digest(FILES[mind].read_bytes()) == json.loads(RECORD.read_text())[mind]["file"]


@pytest.mark.parametrize("mind", FILES)
def test_the_networks_inputs_mean_what_they_did(mind):
    assert inputs(load_upbringing(mind)) == recorded(mind, "inputs", abs=INPUT_TOLERANCE), (
        f"{mind}'s weights {STALE}"
    )


@pytest.mark.parametrize("mind", FILES)
def test_a_short_raising_gives_what_it_did(mind):
    expected = recorded(mind, "short raising", rel=RAISING_TOLERANCE)
    assert short_raising(load_upbringing(mind)) == expected, f"{mind}'s weights {STALE}"


def test_the_core_was_raised_on_the_present_channels_and_sources():
    """Loading matches them by name, and would quietly give a new one its neutral weights."""
    shipped, present = read_weights(FILES["core"], "core")[0], MetaWeights.neutral(8, 1).as_weights()
    for names in ("channels", "sources"):
        differing = set(shipped[names].tobytes().split(b"\n")) ^ set(present[names].tobytes().split(b"\n"))
        assert not differing, f"the core's weights {STALE}"


def record():
    records = {
        mind: {
            "file": digest(path.read_bytes()),
            "short raising": short_raising(load_upbringing(mind)),
            "inputs": inputs(load_upbringing(mind)),
        }
        for mind, path in FILES.items()
    }
    RECORD.write_text(json.dumps(records, indent=1) + "\n")


if __name__ == "__main__":
    record()
