"""The minds that search the grid language, and their parts.

`cells`, `composer`, `objects` and `patterns` are the minds. Each has one search, a function that yields programs
for a problem, and `base` turns such a search into a solver. The searches are made of `synthesis`, which proposes
whole grids, and `rules`, which learns decision lists. `search` runs a search under many views of the puzzle and
votes among its programs. `guidance` has the small networks that order all this, `training` fits them, and `skills`
carries recurring steps from task to task.

A number that is passed to a meter's `spend` estimates the step's time, in units of about a microsecond. Budgets
count those and not the clock, so changing one changes results. A cost is a description length, in no particular
unit.

The modules of this folder itself import none of those packages.
"""
