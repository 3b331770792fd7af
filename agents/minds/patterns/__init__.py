"""The mind that looks for structure in the whole grid: symmetry, periods, panels and tilings.

`mending` proposes grids that repair or continue a pattern, `assembling` grids put together from parts of the input,
and `lookup` a table of fixed pictures. `search` tries them in the prior's order, and then combines the nearest by
rules.
"""
