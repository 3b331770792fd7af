"""Running a Python file that a user has named: a rule set or a plug-in."""

import hashlib
import sys
from pathlib import Path
from types import ModuleType

from dsl.inputs import inside, read_text

_MAX_FILE_BYTES = 1 << 20


def read_source(path: Path) -> str:
    """As text, so that a copy with other line endings is the same file."""
    with inside(path):
        return read_text(path, _MAX_FILE_BYTES).replace("\r\n", "\n")


def run_as_module(source: str, path: Path, name_in_tracebacks: str) -> ModuleType:
    """Under a name of its own, so that it hides no other module. Dataclasses look their module up by that name."""
    name = f"user_file_{hashlib.sha256(source.encode()).hexdigest()}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(source, name_in_tracebacks, "exec"), vars(module))
    return module
