"""How often the product's own processes collect garbage."""

import gc

# Loading Numba makes so many lasting objects that frequent collections would slow a start. More holds garbage
# longer. Not measured.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def collect_seldom() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
