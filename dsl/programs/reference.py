"""`python -m dsl.language.reference > docs/operations.md` writes the operations' table from their declarations."""

import inspect
from itertools import groupby

from dsl.language.expression import Operation
from dsl.language.types import Type
from dsl.ops import all_operations

_HEAD = """# Operations

The [grid language](minds.md#the-language). `python -m dsl.language.reference` writes this page, and
[tests/dsl/operation_examples.txt](../tests/dsl/operation_examples.txt) has an example of each operation.
"""


def reference() -> str:
    lines = [_HEAD]
    ordered = sorted(all_operations().values(), key=lambda operation: operation.family)
    for family, members in groupby(ordered, key=lambda operation: operation.family):
        lines += [f"## {family}", "", "| Operation | Gives | |", "|---|---|---|", *map(_row, members), ""]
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
    return f"| `{operation.name}({', '.join(names)})` | {gives} | {operation.function.__doc__}{limits} |"


if __name__ == "__main__":
    print(reference(), end="")
