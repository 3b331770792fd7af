"""Serves a user's Python function over the line protocol: `python shim.py FILE FUNCTION`.

It runs under the user's interpreter, so it needs only the standard library and Python 3.8.
"""

from __future__ import annotations

import os
import sys

# As if the user had run their own file: its neighbours are importable, and this file's are not.
if not getattr(sys.flags, "safe_path", False):
    del sys.path[0]

import importlib.machinery
import importlib.util
import json
import traceback
from pathlib import Path
from typing import Any


def load(file: Path, function: str) -> Any:
    sys.path.insert(0, str(file.parent))
    sys.argv = [str(file)]
    name = "outside_solver" if file.stem in sys.modules else file.stem
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    if not callable(getattr(module, function, None)):
        raise LookupError(f"the file has no function named {function}")
    return getattr(module, function)


def plain(value: Any) -> Any:
    """NumPy's and PyTorch's arrays and numbers all have `tolist`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__next__"):
        return list(value)
    raise TypeError(f"the solver returned a {type(value).__name__}, which is not a grid")


def describe(error: BaseException) -> dict[str, str]:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    frames = [frame for frame in frames if not frame.filename.startswith("<frozen")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    trace = "".join(traceback.format_list(frames[-8:])) if len(frames) > 1 else ""
    return {"error": f"{type(error).__name__}: {error}{place}\n{trace}".rstrip()}


def main() -> None:
    # The pipes move out of the way, so that whatever the solver prints or reads cannot touch them.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        solve = load(Path(sys.argv[1]).absolute(), sys.argv[2])
    except BaseException as error:
        print(json.dumps(describe(error)), file=replies)
        return
    print(json.dumps({"ready": True}), file=replies)
    for line in requests:
        try:
            reply = json.dumps(solve(json.loads(line)), default=plain)
        except (Exception, SystemExit) as error:
            reply = json.dumps(describe(error))
        print(reply, file=replies)


if __name__ == "__main__":
    main()
