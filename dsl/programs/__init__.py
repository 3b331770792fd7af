"""Whole programs over the operations of `dsl.ops`.

A program is data, and may come from anyone. `parsing` reads its text, and refuses one that is too large, has the
wrong types or has a literal out of range. `running` gives the grid that it makes, checking the values that are
only known by then and bounding its work. `stages` takes a program apart into steps that follow each other, and
puts such steps together. `reference` writes the manual's table of operations.
"""
