"""Direct searches for rules that each grid states for itself, in a legend, a strip of colours or a worked example.

`traits` lists what a cell and a cell of the key may have in common. `matching` finds the few traits by which the
cells that change pick out the cells that have their new colours. `reading` makes a layer of that, and lets the cell
rules say where it shows, or `drawing` lets other searches say so. `workspaces` handles outputs that leave the key
out, and `contexts` has keys that choose a whole program.
"""
