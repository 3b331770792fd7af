"""How many rounds work takes to move when the tasks change, with a plot of each lineage's share of it.

python examples/changing_tasks.py runs/changing [ROUNDS_OF_EACH_KIND]
"""

import sys
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import society
from society.terminal.plots import share_plot

FAMILIES = ("object", "chain")
# One round's work depends mostly on its puzzle, so shares are taken over so many.
SMOOTHING_ROUNDS = 20


def main(folder: Path, rounds: int = 150) -> None:
    tasks = [task for each in FAMILIES for task in society.load_tasks(f"generated:{each}", limit=rounds)]
    run = society.evolve(tasks, rounds=len(tasks), population=6, endowment=1, budget=0.2, out=folder / "society")
    work: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for row in society.replay(run).tables()["accounts"]:
        work[row["founder"]][row["round"]] += row["work"]

    def share(founder: str, last: int, length: int = SMOOTHING_ROUNDS) -> float:
        stretch = range(max(1, last - length + 1), last + 1)
        total = sum(own[number] for own, number in product(work.values(), stretch))
        return sum(work[founder][number] for number in stretch) / max(1, total)

    # Each settled share is that of the second half of its family's rounds.
    settled = {founder: [share(founder, end, rounds // 2) for end in (rounds, 2 * rounds)] for founder in work}
    gainer = max(settled, key=lambda founder: settled[founder][1] - settled[founder][0])
    before, after = settled[gainer]
    later = range(1, rounds + 1)
    halfway = next((each for each in later if share(gainer, rounds + each) >= (before + after) / 2), rounds)
    print(f"{gainer} went from {before:.0%} of the work to {after:.0%}, and was halfway after {halfway} rounds")
    lines = {founder: [(last, share(founder, last)) for last in range(1, len(tasks) + 1)] for founder in work}
    title = f"Share of the work: {FAMILIES[0]} tasks, and {FAMILIES[1]} tasks after round {rounds}"
    (folder / "work.svg").write_text(share_plot(title, lines))
    print(f"The plot is in {folder / 'work.svg'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
