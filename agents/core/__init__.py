"""The recursive core: a small network that is trained on the puzzle at hand, and draws its answer cell by cell."""
