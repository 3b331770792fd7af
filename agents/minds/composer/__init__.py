"""The mind that tries programs cheapest first, and paints their results over each other.

It has no vocabulary of its own. Its `search` gives most of the work to the shared enumeration of whole-grid
operations and skills, and the rest to short rules that combine the grids which came nearest.
"""
