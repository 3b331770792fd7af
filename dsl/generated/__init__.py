"""Tasks made by running programs of the grid language on random scenes."""

FAMILIES = ("whole", "object", "relay", "chain", "habit")
