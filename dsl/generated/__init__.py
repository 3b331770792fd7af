"""Tasks made by running programs of the grid language on random scenes."""

FAMILIES = ("whole", "cell", "object", "relay", "chain", "habit")
