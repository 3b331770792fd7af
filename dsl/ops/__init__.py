"""The language's operations, a file for each family. Colour 0 is the background throughout."""

import pkgutil
from functools import cache
from importlib import import_module

from dsl.language.expression import OPERATIONS, Operation


@cache
def all_operations() -> dict[str, Operation]:
    """Importing a family declares its operations."""
    for family in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{family.name}")
    return OPERATIONS
