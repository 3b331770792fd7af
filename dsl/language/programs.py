"""Programs in their printed form, which is a small part of Python's syntax and is never given to Python to run."""

import ast
import inspect

from dsl.grid import Grid, is_grid
from dsl.inputs import InputError, brief
from dsl.language.evaluation import Batch, Values
from dsl.language.expression import INPUT, Argument, Expression, Operation
from dsl.language.values import DIRECTION_NAMES, Step
from dsl.ops import all_operations

_NAMES: dict[str, Argument] = {"input": INPUT, **{name: step for step, name in DIRECTION_NAMES.items()}}


def parse_program(text: str) -> Expression:
    try:
        program = _argument(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(f"not a program: {brief(text)}") from None
    if not isinstance(program, Expression):
        raise InputError(f"not a program: {brief(text)}")
    return program


def run_program(program: Expression, grid: Grid) -> Grid | None:
    """None if the program does not apply to this grid, or gives something that is no ARC grid."""
    values = run_on_all(program, Batch([grid]))
    return values[0] if values and is_grid(values[0]) else None


def run_on_all(program: Expression, batch: Batch) -> Values | None:
    """For grids that the program was not made from, on which its layers may differ in shape."""
    try:
        return batch.values(program)
    except ValueError:
        return None


def _argument(node: ast.expr) -> Argument:
    match node:
        case ast.Name(name) if name in _NAMES:
            return _NAMES[name]
        case ast.Call(ast.Name(name), arguments, []) if name in all_operations():
            return _call(all_operations()[name], tuple(map(_argument, arguments)))
        case ast.Tuple([down, right]):
            dy, dx = _argument(down), _argument(right)
            if isinstance(dy, int) and isinstance(dx, int):
                return Step(dy, dx)
        case ast.Constant(int() | str() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() as number)):
            return -number
    raise InputError(f"not part of the grid language: {brief(ast.unparse(node))}")


def _call(operation: Operation, arguments: tuple[Argument, ...]) -> Expression:
    wanted = len(operation.takes) - (operation.family == "forms")
    is_variadic = operation.function.__code__.co_flags & inspect.CO_VARARGS
    if not arguments or (len(arguments) != wanted and not is_variadic):
        raise InputError(f"{operation.name} takes {wanted} arguments, not {len(arguments)}")
    return Expression(operation, arguments)
