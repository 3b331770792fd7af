"""Tasks made by running programs of the grid language on random scenes.

`recipes` has steps with blanks, and `scenes` draws inputs. For each task, `tasks` picks a few steps as its family
prescribes, fills in their blanks, and keeps the scenes on which every step matters. So each task comes with a
program that solves it, and a seed gives the same tasks everywhere. Changing any number here changes those tasks.
"""

FAMILIES = ("whole", "cell", "object", "relay", "chain", "habit")
# Longer chains, each from the one family of operations that it is named for. They are drawn only if asked for.
NARROW_FAMILIES = ("geometry", "resizing")
