"""An agent that knows one move. Its children try others, and those that suit the tasks prosper.

society evolve synthetic:geometry --society examples/gallery/specialist.toml --rounds 150 --out societies/movers
"""

MOVES = {
    "mirror": lambda grid: [row[::-1] for row in grid],
    "flip": lambda grid: grid[::-1],
    "half turn": lambda grid: [row[::-1] for row in grid[::-1]],
    "transpose": lambda grid: [list(row) for row in zip(*grid, strict=True)],
}


class Specialist:
    def __init__(self, move):
        self.move = MOVES[move]

    def bid(self, task, context):
        fits = all(self.move(pair["input"]) == pair["output"] for pair in task["train"])
        return [(self.move(task["test"][0]["input"]), 0.95)] if fits else []
