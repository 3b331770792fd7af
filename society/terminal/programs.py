"""Programs laid out over several lines, which still parse as the same program."""

import ast
from collections.abc import Iterator

from society.terminal.text import plain

_WIDTH = 96
_INDENT = "  "


def laid_out(program: str) -> list[str]:
    """An outside agent may call anything its program; that is shown as it is."""
    try:
        lines = list(_lines(ast.parse(program, mode="eval").body, 1, "")) if len(program) > _WIDTH else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        lines = []
    return [plain(line) for line in lines or [_INDENT + program]]


def _lines(node: ast.expr, depth: int, ending: str) -> Iterator[str]:
    indent, text = _INDENT * depth, ast.unparse(node)
    if len(indent + text) <= _WIDTH or not isinstance(node, ast.Call) or node.keywords:
        yield indent + text + ending
        return
    yield f"{indent}{ast.unparse(node.func)}("
    for argument in node.args:
        yield from _lines(argument, depth + 1, ",")
    yield f"{indent}){ending}"
