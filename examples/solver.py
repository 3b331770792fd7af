"""For `society attach --solver examples/solver.py:solve`: tries the flips and turns of the input."""

from collections.abc import Callable

Grid = list[list[int]]
Task = dict[str, list[dict[str, Grid]]]

MOVES: list[Callable[[Grid], Grid]] = [
    lambda grid: [row[::-1] for row in grid],
    lambda grid: grid[::-1],
    lambda grid: [row[::-1] for row in grid[::-1]],
    lambda grid: [list(column) for column in zip(*grid, strict=True)],
]


def solve(task: Task) -> list[tuple[Grid, float]]:
    """Up to two grids, best first, each with the chance that it is right. An empty list passes."""
    fitting = [move for move in MOVES if all(move(pair["input"]) == pair["output"] for pair in task["train"])]
    return [(move(task["test"][0]["input"]), 0.9 / len(fitting)) for move in fitting[:2]]
