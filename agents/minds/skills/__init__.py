"""Skills: runs of steps that recur in solved tasks, which a search can then take as one step.

`library` is the file of skills and of the solved tasks behind them. `book` holds one in use, and mines it again
when a task is added. `moves` gives each skill its likeliest arguments and a cost, for the enumeration. `memory` is
what a mind that runs with `--learn` carries from task to task: its book, and a correction to its confidence.
"""
