"""Direct searches for rules that go step by step.

`walk_starts` lists where walkers may start and face, `walk_tables` learns what steers them from the cells that
change, and `walking` lets the cell rules colour their trails, with lists of colours from `dealing`. `routing` finds
shortest paths, which are coloured in the same way. `sliding` and `pouring` move objects, grains and liquid until
they rest, and `finishing` adds cell rules to their near misses. `sweeping` learns rules that go through the cells
in order.
"""
