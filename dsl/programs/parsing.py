"""Programs in their printed form, which is a small part of Python's syntax and is never given to Python to run."""

import ast

from dsl.inputs import InputError, brief
from dsl.language.checking import type_of
from dsl.language.expression import INPUT, Argument, Expression
from dsl.language.types import FOR_EACH_CELL
from dsl.language.values import DIRECTION_NAMES, Step
from dsl.ops import all_operations

# Twice what a bid can carry.
MAX_CHARACTERS = 32_000
# What walks a program is recursive, and must stay within Python's 1,000 frames. Of 6,829 programs that the minds
# found on a third of `dev-study`, the deepest had 30 levels.
MAX_DEPTH = 100
# Longer numbers are in no type's range, and Python refuses to print very long ones.
_MAX_BITS = 64

_NAMES: dict[str, Argument] = {"input": INPUT, **{name: step for step, name in DIRECTION_NAMES.items()}}


class UnknownOperationError(InputError):
    """The program may be sound, and lack only its plug-in."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


def parse_program(text: str) -> Expression:
    """An expression that gives a value for each cell."""
    program = parse_expression(text)
    if (kind := type_of(program)) not in FOR_EACH_CELL:
        raise InputError(f"a program gives a grid, but {program.operation.name} gives {kind.value}")
    return program


def parse_expression(text: str) -> Expression:
    """An `InputError` says why the text is no expression, or which of its types, ranges or sizes is wrong."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the program has {len(text):,} characters; the most is {MAX_CHARACTERS:,}")
    text = text.strip()
    try:
        tree = ast.parse(text, "program", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"not a program: {brief(text)}") from None
    if _depth(tree) > MAX_DEPTH:
        raise InputError(f"the program has more than {MAX_DEPTH} operations one after another")
    expression = _argument(tree, text)
    if not isinstance(expression, Expression):
        raise InputError(f"not a program: {brief(text)}")
    type_of(expression)
    return expression


def _depth(node: ast.expr) -> int:
    """The parts of `then` and `skill` add up, so that the depth is no greater once they are nested."""
    if not isinstance(node, ast.Call):
        return 0
    depths = list(map(_depth, node.args))
    is_sequence = isinstance(node.func, ast.Name) and node.func.id in ("then", "skill")
    return 1 + (sum(depths) if is_sequence else max(depths, default=0))


def _argument(node: ast.expr, text: str) -> Argument:
    match node:
        case ast.Name(name) if name in _NAMES:
            return _NAMES[name]
        case ast.Call(ast.Name(name), arguments, []) if name in all_operations():
            return Expression(all_operations()[name], tuple([_argument(each, text) for each in arguments]))
        case ast.Tuple([down, right]) if (dy := _number(down)) is not None and (dx := _number(right)) is not None:
            return Step(dy, dx)
        case ast.Constant(str() as value):
            return value
        case _ if (number := _number(node)) is not None:
            return number
    message = f"not part of the grid language: {brief(ast.get_source_segment(text, node))}"
    match node:
        case ast.Call(ast.Name(name), _, []) if name not in _NAMES:
            raise UnknownOperationError(f"{message}. If {brief(name)} is from a plug-in, give that too", name)
    raise InputError(message)


def _number(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(int() as number) if not isinstance(number, bool) and number.bit_length() <= _MAX_BITS:
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant() as operand) if (size := _number(operand)) is not None:
            return -size
    return None
