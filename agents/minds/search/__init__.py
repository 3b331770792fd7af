"""What runs around every search.

A search is a function from a `problem` to programs. The `agenda` runs it again and again, each time under one of
the `views` of the puzzle and with its own allowance of work. `findings` runs each program on the real
puzzle, keeps its near misses as further views, and records the `evidence` for its answers, such as how well they
meet the `expectations` that the demonstrations raise. The answers are then put to a vote. A mind that is still
unsure may hire another agent, to finish a near miss (`delegation`) or to choose between two answers (`judging`).
"""
