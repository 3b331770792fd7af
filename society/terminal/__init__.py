"""What commands print.

`text` makes users' text safe for a terminal, and `streams` keeps a closed one from harming a run. The other modules
each draw one kind of thing: grids, programs, a round, the totals, or a run as it goes.
"""
