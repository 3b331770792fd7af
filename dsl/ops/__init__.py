"""The language's operations. Colour 0 is the background throughout.

Each file names its `Family` and declares pure functions of one example's values with that family's `@operation`.
A function that loops over cells hands the loop to a kernel. Operations on objects work on all of a grid's objects
at once: `objects` finds them, others give a number, a partner or a step for each, and drawings give `Marks`, which
remember their object so that a rule can choose among them before `draw` puts them on a layer.

An operation's `cost` is its description length. A lower one has it tried sooner and believed more readily, also
where it fits by chance. Costs were chosen by hand, not measured. `effort` and `overhead` were set from each
operation's measured time.
"""

import pkgutil
from functools import cache, lru_cache
from importlib import import_module

from dsl.language.expression import ADDED, OPERATIONS, Operation

# A search tries equally cheap operations in this order, so changing it changes results. It was not tuned.
FAMILIES = (
    "logic",
    "geometry",
    "forms",
    "colours",
    "objects",
    "normal_forms",
    "neighbours",
    "painting",
    "panels",
    "resizing",
    "selection",
    "lines",
    "marks",
    "paths",
    "layers",
    "shapes",
    "beams",
    "copies",
    "matches",
    "motions",
    "relations",
    "sequences",
    "symmetry",
    "walks",
    "routes",
    "physics",
    "keys",
    "colour_lists",
    "masks",
    "parts",
    "layouts",
    "assembly",
    "figures",
    "windows",
    "occlusion",
    "counterparts",
    "series",
    "quantities",
    "placements",
    "templates",
    "motifs",
    "reflections",
    "contacts",
)


def all_operations() -> dict[str, Operation]:
    """By family, and within one as they are written. Those of any other family come last, by name."""
    _import_all()
    return _in_order(len(OPERATIONS), *ADDED)


@cache
def _import_all() -> None:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")


@lru_cache(maxsize=1)
def _in_order(count: int, *added: Operation) -> dict[str, Operation]:
    """`count` has them sorted again when one has been declared since."""
    return {operation.name: operation for operation in sorted((*OPERATIONS.values(), *added), key=_rank)}


def _rank(operation: Operation) -> tuple[int, int, str]:
    if operation.family in FAMILIES:
        return FAMILIES.index(operation.family), operation.function.__code__.co_firstlineno, operation.name
    return len(FAMILIES), 0, operation.name
