"""A solver that buys its work in the auction: the more it has bought, the more programs it tries.

society attach runs/mine --name enumerator --solver examples/gallery/enumerator.py:Enumerator
"""

from collections.abc import Callable, Iterator
from itertools import count, islice, product
from typing import Any

Grid = list[list[int]]
Program = tuple[Callable[[Grid], Grid], ...]

MOVES: Program = (
    lambda grid: grid[::-1],
    lambda grid: [list(row) for row in zip(*grid, strict=True)],
    lambda grid: grid + grid[::-1],
)
WORK_A_PROGRAM = 1000


def programs() -> Iterator[Program]:
    for length in count(1):
        yield from product(MOVES, repeat=length)


def run(program: Program, grid: Grid) -> Grid:
    for move in program:
        grid = move(grid)
    return grid


def first_fit(task: dict[str, Any], work: int) -> Program | None:
    tried = islice(programs(), work // WORK_A_PROGRAM)
    return next((p for p in tried if all(run(p, pair["input"]) == pair["output"] for pair in task["train"])), None)


class Enumerator:
    def work_offer(self, task: dict[str, Any], context: dict[str, Any]) -> dict[str, float]:
        if first_fit(task, context["bought"]):
            return {"sureness": 0.95}
        # Longer programs are rarer.
        return {"chance": min(0.5, 2 * WORK_A_PROGRAM / context["bought"])}

    def bid(self, task: dict[str, Any], context: dict[str, Any]) -> list[tuple[Grid, float]]:
        program = first_fit(task, context["work"])
        return [(run(program, task["test"][0]["input"]), 0.95)] if program else []
