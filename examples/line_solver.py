"""For `society attach --exec "python3 examples/line_solver.py"`: learns a colour map.

A program in any language does the same: read a line of JSON, write a line of JSON, flush, repeat.
"""

import json
import sys
from itertools import chain

for line in sys.stdin:
    task = json.loads(line)
    before = [cell for pair in task["train"] for cell in chain(*pair["input"])]
    after = [cell for pair in task["train"] for cell in chain(*pair["output"])]
    colours = dict(zip(before, after, strict=False))
    fits = [colours.get(cell) for cell in before] == after
    grid = [[colours.get(cell, cell) for cell in row] for row in task["test"][0]["input"]]
    print(json.dumps([[grid, 0.8]] if fits else []), flush=True)
