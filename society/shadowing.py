"""Our top-level packages have common names, so another file or package may be found in place of one."""

from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules

_ROOT = Path(__file__).resolve().parents[1]
_NAMES = ("agents", "broker", "chain", "dsl", "protocols")


def check_packages() -> None:
    """Raises `ImportError`, which names the file that hides one of them."""
    for name in _NAMES:
        if (spec := find_spec(name)) and (rival := _rival(spec, _ROOT / name)):
            raise ImportError(f"{rival} hides arc-society's own package `{name}`: rename it, or move it elsewhere")


def _rival(spec: ModuleSpec, ours: Path) -> Path | None:
    folders = [Path(each).resolve() for each in spec.submodule_search_locations or ()]
    if not folders:
        return Path(str(spec.origin))
    others = [folder for folder in folders if folder != ours]
    if spec.origin and others:
        if spec.name != "agents" or others[0].parent.name not in ("site-packages", "dist-packages"):
            return others[0]
        # openai-agents, installed apart from us. Its modules and ours have different names, so both can be had.
        import_module(spec.name).__path__.append(str(ours))
    # Folders of a namespace package are searched in order, so only those before ours can hide a module.
    earlier = folders[: folders.index(ours)] if ours in folders else others
    names = {module.name for module in iter_modules([str(ours)])} if earlier else ()
    files = (
        file
        for folder in earlier
        for name in names
        for file in (folder / f"{name}.py", folder / name / "__init__.py")
    )
    return next(filter(Path.exists, files), None)
