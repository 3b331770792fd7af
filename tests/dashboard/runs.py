"""Tasks and rosters for real runs whose every round is known beforehand."""

import numpy as np

from dsl.task import Puzzle, Task
from tests.dashboard import solvers
from tests.dashboard.solvers import BOTH, LOUD_ALONE, NEITHER, OUTRANKED


def mirror_task(number, *heights, held_out=False):
    """It has a test of each height."""
    rng = np.random.default_rng(number)
    shown, *tests = (rng.integers(1, 10, (height, 7), np.uint8) for height in (2, *heights))
    puzzle = Puzzle(((shown, shown[:, ::-1]),), tuple(tests))
    return Task(f"task-{number}", puzzle, tuple(test[:, ::-1] for test in tests), held_out)


def market_tasks():
    """The last three are held out."""
    heights = [[BOTH], [OUTRANKED], [BOTH, NEITHER], [LOUD_ALONE], [NEITHER], *[[OUTRANKED]] * 7]
    heights += [[BOTH], [OUTRANKED], [LOUD_ALONE], [OUTRANKED]]
    return [mirror_task(number, *each, held_out=number > 13) for number, each in enumerate(heights, 1)]


def roster(folder, *names, shadow=None, window=4):
    tables = [
        f"[[agent]]\nname = '{name}'\nsolver = '{solvers.__file__}:{name}'\nshadow = {str(name == shadow).lower()}"
        for name in filter(None, (*names, shadow))
    ]
    (path := folder / "roster.toml").write_text("\n".join([f"window = {window}", *tables]))
    return path
