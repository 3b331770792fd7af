"""Direct searches for rules that go step by step.

`walk_starts` lists where walkers may start and face, `walk_tables` learns what steers them from the cells that
change, and `walking` lets the cell rules colour their trails.
"""
