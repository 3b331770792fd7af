"""`python -m dsl.language.reference > docs/operations.md` writes the operations' table from their declarations."""

import inspect
from itertools import groupby

from dsl.language.expression import Operation
from dsl.language.types import Type
from dsl.ops import all_operations

_HEAD = """# Operations

These are the steps of the [grid language](minds.md#the-language), in which the minds write their programs.
[tests/dsl/operation_examples.txt](../tests/dsl/operation_examples.txt) has an example of each. The page is made
from their docstrings, by `python -m dsl.language.reference > docs/operations.md`.

| An operation may give | Which is |
|---|---|
| Grid, Layer | A grid of colours. In a layer some cells are *clear*, so that what lies under them shows |
| Mask, Field, Palettes | For each cell: yes or no; a number, or -1 for none; a set of colours |
| Objects | The objects of a grid, under one way of dividing it |
| Numbers, Colours | For each object: a number; a colour |
| Steps, Partners | For each object: a move; another object |
| Marks | What each object would draw |
| Parts | Small grids from which to build a new one |
| Sight, Surroundings, Nearest, Trails | What `look`, `around`, `nearest` and `walk` record for each cell |
| Any other name | One colour, number or direction |
"""


def reference() -> str:
    lines = [_HEAD]
    ordered = sorted(all_operations().values(), key=lambda operation: operation.family)
    for family, members in groupby(ordered, key=lambda operation: operation.family):
        lines += [f"## {family}", "", "| Operation | Gives | Meaning |", "|---|---|---|", *map(_row, members), ""]
    return "\n".join(lines)


def _row(operation: Operation) -> str:
    parameters = inspect.signature(operation.function).parameters.values()
    names = [f"{each.name}…" if each.kind is each.VAR_POSITIONAL else each.name for each in parameters]
    # A form's first parameter is the batch, which a program does not write.
    names, gives = (names[1:], "Grid") if operation.is_form else (names, operation.gives)
    limits = "".join(
        f" `{each.name}` is {each.domain.description}."
        for each in operation.signature.fixed
        if each.domain.allows and Type.TEXT in each.domain.types
    )
    # A row of a Markdown table is one line.
    meaning = " ".join((operation.function.__doc__ or "").split())
    return f"| `{operation.name}({', '.join(names)})` | {gives} | {meaning}{limits} |"


if __name__ == "__main__":
    print(reference(), end="")
