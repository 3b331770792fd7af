"""Finding plug-ins, loading them, and putting them in use for a while.

This is the only place that runs a plug-in, and it runs only those that a user has named or installed. A `Plugin`
says where one is and what its hash was, so every process of a run loads the same code or refuses. What a journal
records of one has no path, and is never loaded.
"""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import cache
from importlib import import_module, invalidate_caches
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from agents.spec import Plugin
from dsl.inputs import InputError, inside
from dsl.local_imports import source_hashes
from dsl.plugins.declarations import (
    TABLES_LOCK,
    Declaration,
    Declared,
    collecting,
    declaration_of,
    is_collecting,
    use,
)
from dsl.plugins.guard import FaultError, catching
from dsl.user_code import read_source, run_as_module
from protocols.codec import to_json
from protocols.version import PACKAGES

ENTRY_POINT_GROUP = "arc_society.plugins"
IGNORE_INSTALLED = "ARC_SOCIETY_IGNORE_INSTALLED_PLUGINS"

Files = str | Path | Iterable[str | Path]
Plugins = tuple[Plugin, ...]

# The last of these is in use. The others come back into use as blocks end.
_in_use: list[Plugins] = [()]
_tried: set[Plugin] = set()
_never_closed = ExitStack()
# Those that are at the end of `sys.path` for now.
_folders: list[Path] = []


@contextmanager
def load_plugins(files: Files = (), folder: Path = Path()) -> Iterator[Plugins]:
    """Within the block, this process has these files and the installed plug-ins, besides any that it had."""
    with TABLES_LOCK, using(plugins := distinct((*_in_use[-1], *choose_plugins(files, folder)))):
        yield plugins


def choose_plugins(files: Files = (), folder: Path = Path()) -> Plugins:
    """These files, whose paths start from `folder`, and the installed plug-ins. None is loaded yet."""
    return with_files(installed_plugins(), files, folder)


def with_files(plugins: Iterable[Plugin], files: Files, folder: Path) -> Plugins:
    names = [files] if isinstance(files, str | Path) else files
    return distinct([*plugins, *(_of_file((folder / Path(name).expanduser()).absolute()) for name in names)])


def distinct(plugins: Iterable[Plugin]) -> Plugins:
    """Each once, in an order that does not depend on how they were given."""
    ordered = sorted(plugins, key=lambda plugin: (plugin.name, plugin.sha256))
    return tuple({plugin.sha256: plugin for plugin in ordered}.values())


def installed_plugins() -> Plugins:
    if os.environ.get(IGNORE_INSTALLED):
        return ()
    return tuple(_of_entry_point(*each) for each in _entry_points(tuple(sys.path)))


@contextmanager
def using(plugins: Plugins) -> Iterator[None]:
    """Within the block these are in use, and no other plug-in is. Another thread's block waits for its end."""
    with TABLES_LOCK, ExitStack() as stack:
        _begin_using(plugins, stack)
        yield


def use_for_good(plugins: Plugins) -> None:
    """For an agent's process, which has the same ones all its life."""
    with TABLES_LOCK:
        _begin_using(plugins, _never_closed)


def _begin_using(plugins: Plugins, stack: ExitStack) -> None:
    if is_collecting():
        raise InputError('it uses the society as it is loaded; put that under if __name__ == "__main__"')
    if plugins == _in_use[-1]:
        return
    declared = _together(plugins)
    for plugin in plugins:
        stack.enter_context(_own_imports(plugin))
    stack.callback(use, use(declared))
    _in_use.append(plugins)
    stack.callback(_in_use.pop)
    # Only now, since a mind may run programs with the operations beside it.
    for plugin in (each for each in plugins if each not in _tried):
        with _about(plugin):
            for declaration in _declarations(plugin):
                declaration.try_out()
        _tried.add(plugin)


@contextmanager
def _about(plugin: Plugin) -> Iterator[None]:
    # Standard output is for results.
    with inside(f"plug-in {plugin.name}"), redirect_stdout(sys.stderr):
        yield


def check_unchanged(plugin: Plugin) -> None:
    with inside(f"plug-in {plugin.name}"):
        if _hash(Path(plugin.path), plugin.module) != plugin.sha256:
            raise InputError(f"{plugin.path}, or a module that it imports, has changed since the run began")


def _of_file(path: Path) -> Plugin:
    with inside(f"plug-in {path.name}"):
        return Plugin(path.name, _hash(path, ""), str(path))


@cache
def _entry_points(_search_path: tuple[str, ...]) -> list[tuple[str, str]]:
    """Reading every installed package's metadata takes longer than solving an easy task."""
    return [(each.name, each.module) for each in entry_points(group=ENTRY_POINT_GROUP)]


def _of_entry_point(name: str, module: str) -> Plugin:
    """Only its top-level package is looked up, since looking further would run that."""
    with inside(f"installed plug-in {name}"):
        if not (spec := find_spec(module.partition(".")[0])):
            raise InputError(f"there is no module {module}; mend or uninstall it, or set {IGNORE_INSTALLED}=1")
        path = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
        return Plugin(name, _hash(path, module), str(path), module)


def _hash(path: Path, module: str) -> str:
    """Of a file and the local modules that it imports, or of all the modules of an installed package."""
    if module and path.is_dir():
        hashes = [_text_hash(file) for file in sorted(path.rglob("*.py"))]
    else:
        imported = {} if module else source_hashes(path)
        hashes = [_text_hash(path), *(sha256 for name, sha256 in imported.items() if name != path.resolve().name)]
    return hashes[0] if len(hashes) == 1 else hashlib.sha256(to_json(hashes).encode()).hexdigest()


def _text_hash(path: Path) -> str:
    return hashlib.sha256(read_source(path).encode()).hexdigest()


def _together(plugins: Sequence[Plugin]) -> list[Declared]:
    found: dict[tuple[str, str], tuple[Declaration, Plugin]] = {}
    for plugin in plugins:
        for declaration in _declarations(plugin):
            first, owner = found.setdefault(declaration.key, (declaration, plugin))
            if first.place != declaration.place:
                taken = f"the name {declaration.name} is taken by the {first} of {owner.name}"
                raise InputError(f"plug-in {plugin.name}: {taken}")
    return [(declaration, plugin.sha256) for declaration, plugin in found.values()]


@cache
def _declarations(plugin: Plugin) -> list[Declaration]:
    """Runs it, once in a process."""
    check_unchanged(plugin)
    with _about(plugin), _own_imports(plugin):
        with collecting() as collected:
            names = _run(plugin)
        # A module that had been imported before declares nothing anew.
        declarations = list(dict.fromkeys([*collected, *filter(None, map(declaration_of, names.values()))]))
        if not declarations:
            raise InputError("it declares nothing; put @operation, @fact or @mind on a function")
        return declarations


def _run(plugin: Plugin) -> dict[str, object]:
    path = Path(plugin.path)
    try:
        with catching(plugin.path):
            if plugin.module:
                return vars(import_module(plugin.module))
            return vars(run_as_module(read_source(path), path, plugin.path))
    except FaultError as fault:
        if isinstance(fault.__cause__, InputError):
            raise fault.__cause__ from None
        raise InputError(f"as it was loaded, it {fault}{fault.detail}") from None


@contextmanager
def _own_imports(plugin: Plugin) -> Iterator[None]:
    """Within the block it can import the modules beside it. They are forgotten after, since another plug-in, or a
    later version of this one, may have others of the same names.
    """
    if plugin.module:
        yield
        return
    folder, before = Path(plugin.path).resolve().parent, set(sys.modules)
    # After the usual folders, so that a user's `numpy.py` hides nothing; but before other plug-ins' folders.
    sys.path.insert(len(sys.path) - len(_folders), str(folder))
    _folders.append(folder)
    invalidate_caches()
    try:
        yield
    finally:
        _folders.pop()
        with suppress(ValueError):
            del sys.path[len(sys.path) - 1 - sys.path[::-1].index(str(folder))]
        for name in [name for name in sys.modules.keys() - before if _is_from(name, folder)]:
            del sys.modules[name]


def _is_from(module: str, folder: Path) -> bool:
    """Whether it was found in this folder itself, and not in an environment that lies below it."""
    top, file = module.partition(".")[0], getattr(sys.modules[module], "__file__", None)
    if top in PACKAGES or not file:
        return False
    return Path(file) == folder / f"{top}.py" or Path(file).is_relative_to(folder / top)
