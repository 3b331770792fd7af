"""The files of its own that a user's Python file imports, found without running any of them.

Every import statement counts, wherever it stands, and so does a call of `import_module` with a literal name. A
module is the user's own if Python would find it from the first file's folder. Installed packages, names that are
worked out at run time and changes to `sys.path` are out of sight.
"""

import ast
import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import machinery
from pathlib import Path

_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
)


def source_hashes(file: Path) -> dict[str, str]:
    """The SHA-256 of the file and of all that it imports, directly or not, by their paths from its folder."""
    file = file.resolve()
    return _hashes([file], file.parent)


def module_hashes(module: str, folder: Path) -> dict[str, str]:
    """The same for `python -m module` in this folder."""
    return _hashes(list(_files_of([*module.split("."), "__main__"], folder)), folder)


def _hashes(waiting: list[Path], root: Path) -> dict[str, str]:
    hashes: dict[Path, str] = {}
    seen = set()
    while waiting:
        # A link may lead back to a folder above it.
        if (real := (file := waiting.pop()).resolve()) in seen:
            continue
        seen.add(real)
        # A file that cannot be read is left out, which is a change like any other.
        with suppress(OSError):
            source = file.read_bytes()
            hashes[file] = hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()
            if not file.name.endswith(tuple(machinery.EXTENSION_SUFFIXES)):
                package = file.relative_to(root).parent.parts
                waiting += (found for name in _imported(source, package) for found in _files_of(name, root))
    return {file.relative_to(root).as_posix(): hashes[file] for file in sorted(hashes)}


def _imported(source: bytes, package: Sequence[str]) -> Iterator[list[str]]:
    """Each name as its parts. What follows `from x import` may be a module, so it is tried as one."""
    for node in (node for tree in _parsed(source) for node in ast.walk(tree)):
        match node:
            case ast.Import():
                yield from (alias.name.split(".") for alias in node.names)
            case ast.ImportFrom():
                start = package[: len(package) - node.level + 1] if node.level else ()
                module = node.module.split(".") if node.module else ()
                yield from ([*start, *module, alias.name] for alias in node.names)
            case ast.Call(
                func=ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(str(name)), *_],
            ):
                yield name.split(".")


def _parsed(source: bytes) -> list[ast.Module]:
    """A solver may have a newer Python than ours. Then each line that this one understands still counts."""
    return _tree(source) or [
        tree for line in source.splitlines() if b"import" in line for tree in _tree(line.strip())
    ]


def _tree(source: bytes) -> list[ast.Module]:
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return [ast.parse(source)]
    return []


def _files_of(name: Sequence[str], folder: Path) -> Iterator[Path]:
    """Those that importing it runs: each package's `__init__.py` on the way, and the module."""
    for part in name:
        if part == "*":
            yield from folder.glob("*.py") if (folder / "__init__.py").is_file() else ()
        if not (spec := part.isidentifier() and machinery.FileFinder(str(folder), *_LOADERS).find_spec(part)):
            return
        if spec.origin:
            yield folder / Path(spec.origin).relative_to(folder.absolute())
        if not spec.submodule_search_locations:
            return
        folder /= part
