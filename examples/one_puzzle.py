"""Solves one task of `dev-study` in a real run, and draws the pictures of docs/one-puzzle.md from its journal.

python examples/one_puzzle.py docs/one-puzzle [TASK_ID]

The page's text names no figure of the run, so it stays true when the pictures are drawn again.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import society
from broker.reports.ranks import Ranking
from broker.reports.records import LotRecord, RoundRecord
from dsl.grid import parse_grid
from dsl.pictures import PALETTE
from society.dashboard.steps import steps_of
from society.terminal.auction import auction_json
from society.terminal.rounds import confidence_told
from society.terminal.svg import COLOURS, GRID_COLOUR, Drawing
from society.terminal.text import money

# It has small grids and a short program, and the minds disagree about it.
TASK = "017c7c7b"
WIDTH, MARGIN, LINE = 860, 16, 19
RIGHT, WRONG, FAINT = "#00753a", "#c0271c", "#666666"
# The language's colour 10 is clear.
CELLS = (*PALETTE, "white")

Rows = Sequence[Sequence[int]]


class Picture(Drawing):
    """It grows downwards to hold what is drawn."""

    def __init__(self) -> None:
        super().__init__(WIDTH, 0)

    def write(self, x: float, y: float, text: str, **style: object) -> None:
        self.add("text", text, x=x, y=y, **style)
        self.height = max(self.height, y + MARGIN)

    def grid(self, x: float, y: float, rows: Rows, cell: int, caption: str = "", answer: Rows = ()) -> float:
        """Crosses mark the cells that differ from an `answer` of the same shape. Returns the right edge."""
        if caption:
            self.write(x, y - 7, caption)
        is_comparable = [len(row) for row in answer] == [len(row) for row in rows]
        for down, row in enumerate(rows):
            for across, colour in enumerate(row):
                left, top, far = x + across * cell, y + down * cell, cell - 6
                self.add("rect", x=left, y=top, width=cell, height=cell, fill=CELLS[colour], stroke="#555")
                if is_comparable and colour != answer[down][across]:
                    cross = f"M{left + 3} {top + 3}l{far} {far}m0 -{far}l-{far} {far}"
                    self.add("path", d=cross, stroke="white", stroke_width=2)
        self.height = max(self.height, y + len(rows) * cell + MARGIN)
        return x + len(rows[0]) * cell

    def arrow(self, x: float, y: float) -> float:
        """Returns where the next thing goes."""
        self.add("path", d=f"M{x + 7} {y}h18m-6 -5l6 5l-6 5", stroke=FAINT, stroke_width=1.5, fill="none")
        return x + 32

    def puzzle(self, record: RoundRecord, y: float, cell: int, gap: int, labels: Sequence[str]) -> float:
        """The first demonstrations, one for each label but the last, and the test input. Returns the right edge."""
        x: float = MARGIN
        for label, (before, after) in zip(labels[:-1], record.puzzle.demonstrations, strict=False):
            x = self.arrow(self.grid(x, y, before.rows(), cell, label), y + 3 * cell)
            x = self.grid(x, y, after.rows(), cell) + gap
        x = self.arrow(self.grid(x, y, record.lots[0].test_input.rows(), cell, labels[-1]), y + 3 * cell)
        self.write(x, y + 3 * cell + 7, "?", font_size=22)
        return x + 14


def overview(record: RoundRecord) -> Picture:
    picture, [lot] = Picture(), record.lots
    picture.write(MARGIN, 22, "A puzzle", font_weight="bold")
    start = picture.puzzle(record, 52, 12, 20, ["Example", "Example", "Test"]) + 30
    picture.write(start, 22, "Each agent's best guess, and what it was paid", font_weight="bold")
    for place, agent in enumerate(record.seats):
        x = start + place * (WIDTH - start) / len(record.seats)
        if agent not in lot.openings:
            picture.write(x, 45, agent)
            picture.write(x, 66, "passed", fill=FAINT)
            continue
        # A right second guess is what an agent was paid for.
        right = (each for each, _ in lot.openings[agent].guesses_with_programs() if each.grid == lot.answer)
        guess = next(right, lot.first_guesses()[agent])
        picture.grid(x, 52, guess.grid.rows(), 12, agent, lot.answer.rows())
        y = 52 + 12 * len(guess.grid.rows()) + LINE
        picture.write(x, y, f"{confidence_told(guess)} sure")
        picture.write(x, y + LINE, money(paid(lot, agent)), fill=RIGHT if paid(lot, agent) > 0 else WRONG)
    return picture


def puzzle(record: RoundRecord) -> Picture:
    picture = Picture()
    labels = [f"Demonstration {number}" for number, _ in enumerate(record.puzzle.demonstrations, 1)]
    picture.puzzle(record, 30, 20, 62, [*labels, "Test input"])
    return picture


def auction(record: RoundRecord) -> Picture:
    """A row for each step, with a bar for each slice that it sold."""
    picture, told = Picture(), auction_json(record)
    steps = [[sale for sale in told["sales"] if sale["step"] == step] for step in range(len(record.auction) - 1)]
    columns = {agent: 90 + 126 * place for place, agent in enumerate(told["bought"])}
    longest = max(sale["work"] for sale in told["sales"])
    for agent, x in (*columns.items(), ("Surest claim", 730)):
        picture.write(x, 22, agent, font_weight="bold")
    y = 22
    for number, sales in enumerate(steps):
        y += 28
        picture.add("path", d=f"M{MARGIN} {y - 19}H{WIDTH - MARGIN}", stroke=GRID_COLOUR)
        picture.write(MARGIN, y, f"Step {number}" if number else "Opening")
        for sale in sales:
            x, length = columns[sale["agent"]], max(2, round(56 * sale["work"] / longest))
            picture.add("rect", x=x, y=y - 12, width=length, height=14, fill=COLOURS[1])
            picture.write(x + length + 6, y, f"{sale['work']:,}")
        picture.write(730, y, f"{record.auction[number + 1].sureness_bps / 100:.0f}%")
    picture.write(MARGIN, y + 32, told["why"], fill=FAINT)
    return picture


def program(record: RoundRecord) -> Picture:
    """The shortest right program, step by step. The core's bids have no steps."""
    picture, [lot] = Picture(), record.lots
    right = [
        (text, agent)
        for agent, opening in lot.openings.items()
        for guess, text in opening.guesses_with_programs()
        if guess.grid == lot.answer and agent != "core"
    ]
    text, agent = min(right, key=lambda each: (len(each[0]), each))
    picture.write(MARGIN, 22, f"{agent} found:", font_weight="bold")
    picture.write(MARGIN + 130, 22, text, font_family="monospace")
    start = parse_grid(lot.test_input.rows())
    steps = [("input", start), *steps_of(text, start)]
    for number, (label, grid) in enumerate(steps):
        x = MARGIN + number * (WIDTH - MARGIN) / len(steps)
        picture.write(x, 57, f"#{number} = {label}" if number else label, font_family="monospace")
        picture.grid(x, 66, grid.tolist(), 18)
    return picture


def bids(record: RoundRecord) -> Picture:
    """A column for each grid that was bid, best first."""
    picture, [lot] = Picture(), record.lots
    ranking, backers = Ranking(lot), {}
    for agent, opening in sorted(lot.openings.items()):
        for guess in opening.call.bid.guesses:
            backers.setdefault(guess.grid, []).append(f"{agent} {confidence_told(guess)}")
    grids = sorted(backers, key=ranking.of_grid, reverse=True)
    below = 30 + 14 * max(len(grid.rows()) for grid in grids) + LINE
    for place, grid in enumerate(grids):
        x = MARGIN + place * (WIDTH - MARGIN) / len(grids)
        if grid in lot.attempts:
            picture.write(x, 22, f"Attempt {lot.attempts.index(grid) + 1}", font_weight="bold")
        picture.grid(x, 30, grid.rows(), 14)
        picture.write(x, below, f"Rank {ranking.of_grid(grid):,}", font_weight="bold")
        for line, text in enumerate(backers[grid], 1):
            picture.write(x, below + line * LINE, text)
    return picture


def payments(record: RoundRecord) -> Picture:
    picture, [lot] = Picture(), record.lots
    picture.grid(MARGIN, 30, lot.answer.rows(), 18, "The answer")
    for x, header in ((150, "Agent"), (250, "Its bid")):
        picture.write(x, 22, header, font_weight="bold")
    for x, header in ((600, "Score"), (700, "Bonus"), (WIDTH - MARGIN, "Reputation")):
        picture.write(x, 22, header, font_weight="bold", text_anchor="end")
    for place, (agent, reputation) in enumerate(lot.seats.items()):
        y = 52 + 30 * place
        guesses = lot.openings[agent].call.bid.guesses if agent in lot.openings else ()
        said = [f"{confidence_told(guess)} {'right' if guess.grid == lot.answer else 'wrong'}" for guess in guesses]
        picture.add("path", d=f"M150 {y - 20}H{WIDTH - MARGIN}", stroke=GRID_COLOUR)
        picture.write(150, y, agent)
        picture.write(250, y, ", ".join(said) or "passed")
        for x, reason in ((600, "score"), (700, "bonus")):
            amount = paid(lot, agent, reason)
            colour = RIGHT if amount > 0 else WRONG if amount else FAINT
            picture.write(x, y, money(amount), text_anchor="end", fill=colour)
        after = lot.ended.reputations.get(agent, reputation)
        picture.write(WIDTH - MARGIN, y, f"{reputation} → {after}", text_anchor="end")
    return picture


def paid(lot: LotRecord, agent: str, reason: str = "") -> int:
    return sum(each.amount for each in lot.payments if each.agent == agent and reason in ("", each.reason))


def main(folder: Path, task_id: str = TASK) -> None:
    tasks = [task for task in society.load_tasks("dev-study") if task.id == task_id and len(task.answers) == 1]
    if not tasks:
        sys.exit(f"dev-study has no task {task_id} with one test input")
    with TemporaryDirectory() as scratch:
        record = society.replay(society.run(tasks, allocation="auction", out=scratch)).round(1)
    if not record.lots[0].right_bidders() - {"core"}:
        sys.exit(f"No searching mind solved {task_id}, so there is no program to draw. Name another task")
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (overview, puzzle, auction, program, bids, payments):
        (folder / f"{draw.__name__}.svg").write_text(draw(record).text() + "\n", encoding="utf-8")
    print(f"The pictures are in {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
