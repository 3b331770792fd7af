"""The language's operations, a file for each family. Colour 0 is the background throughout."""

from dsl.language.expression import OPERATIONS
from dsl.ops import colours, forms, geometry, lines, logic, neighbours, objects

__all__ = ["OPERATIONS", "colours", "forms", "geometry", "lines", "logic", "neighbours", "objects"]
