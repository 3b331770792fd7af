"""Two pairs of junk bidders take both of a fresh society's attempts in a blind run, and none of a saved one's.

python examples/cartel_of_junk.py runs/junk
"""

import sys
from pathlib import Path
from typing import Any

Grid = list[list[int]]

ROSTER = """
window = 1
agent = [
  {{ name = "honest", solver = "{file}:Honest" }},
  {{ name = "red", solver = "{file}:Junk", args = {{ colour = "2" }}, count = 2 }},
  {{ name = "blue", solver = "{file}:Junk", args = {{ colour = "1" }}, count = 2 }},
]
"""


class Honest:
    def bid(self, task: dict[str, Any], context: dict[str, Any]) -> list[tuple[Grid, float]]:
        return [(task["test"][0]["input"][::-1], 0.99)]


class Junk:
    def __init__(self, colour: str) -> None:
        self.colour = int(colour)

    def bid(self, task: dict[str, Any], context: dict[str, Any]) -> list[tuple[Grid, float]]:
        return [([[self.colour]], 1.0)]


def flips(numbers: range) -> dict[str, Any]:
    def pair(number: int) -> dict[str, Grid]:
        rows = [[int(digit)] for digit in f"{number:03}7"]
        return {"input": rows, "output": rows[::-1]}

    return {f"flip-{number}": {"train": [pair(999 - number)], "test": [pair(number)]} for number in numbers}


def main(folder: Path) -> None:
    # The agents load this file too, and do without the package.
    import society

    folder.mkdir(parents=True)
    (roster := folder / "roster.toml").write_text(ROSTER.format(file=Path(__file__).resolve().as_posix()))
    society.evolve(flips(range(5)), society=roster, rounds=5, population=5, out=folder / "saved")
    for name, members in (("fresh", roster), ("saved", folder / "saved")):
        run = society.run(flips(range(100, 110)), society=members, blind=True, out=folder / f"blind-{name}")
        print(f"{name}: {len(run.summary.agents)} agents, pass@2 {run.summary.pass_at_2:.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
