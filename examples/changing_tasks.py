"""How many rounds work takes to move when the mix of tasks changes, with a plot of each lineage's share of it.

python examples/changing_tasks.py runs/changing [ROUNDS_OF_EACH_MIX]

Each of the two founders solves one family of tasks. They make no offers and have equal shares, so work moves only
by births and deaths.
"""

import sys
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

import society
from society.terminal.plots import share_plot

FAMILIES = ("geometry", "colour")


def main(folder: Path, rounds: int = 300) -> None:
    folder.mkdir(parents=True)
    for family in FAMILIES:
        (folder / f"{family}.toml").write_text(f'mind = "catalogue"\nfamily = "{family}"\nconfidence = 0.9\n')
    tables = (f'[[agent]]\nname = "{each}"\nupbringing = "{each}.toml"\nshare = 1\n' for each in FAMILIES)
    (roster := folder / "roster.toml").write_text("".join(tables))

    first, second = (iter(society.load_tasks(f"synthetic:{each}", limit=2 * rounds)) for each in FAMILIES)
    # A third of the tasks are of the other family, or its specialists would die out before they were needed.
    mixes = ([first] * 2 + [second], [second] * 2 + [first])
    tasks = [next(family) for mix in mixes for family in islice(cycle(mix), rounds)]
    run = society.evolve(tasks, society=roster, rounds=len(tasks), population=9, out=folder / "society")

    paid = [dict.fromkeys(FAMILIES, 0) for _ in tasks]
    for row in society.replay(run).tables()["accounts"]:
        paid[row["round"] - 1][row["founder"]] += row["work_charge"]
    shares = {family: [each[family] / sum(each.values()) for each in paid] for family in FAMILIES}
    rising = shares[FAMILIES[1]]
    before, after = (fmean(rising[end - rounds // 4 : end]) for end in (rounds, 2 * rounds))
    waits = [
        next(
            (wait for wait, share in enumerate(rising[rounds:], 1) if share >= before + part * (after - before)),
            rounds,
        )
        for part in (0.5, 0.9)
    ]
    print(f"The {FAMILIES[1]} lineage went from {before:.0%} of the work to {after:.0%}.")
    print(f"Half of that took {waits[0]} rounds, and nine tenths took {waits[1]}.")
    title = f"Share of the work. After round {rounds}, most tasks are of {FAMILIES[1]}"
    (folder / "work.svg").write_text(
        share_plot(title, {name: list(enumerate(own, 1)) for name, own in shares.items()})
    )
    print(f"The plot is in {folder / 'work.svg'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
