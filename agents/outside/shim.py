"""Serves a user's Python function or class over the line protocol: `python shim.py FILE NAME`.

It runs under the user's interpreter, so it needs only the standard library and Python 3.8.
"""

from __future__ import annotations

import os
import sys

# As if the user had run their own file: its neighbours are importable, and this file's are not.
if not getattr(sys.flags, "safe_path", False):
    del sys.path[0]

import base64
import functools
import importlib.machinery
import importlib.util
import inspect
import json
import pickle
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

# A strategy's methods, each with what it is given.
METHODS = {
    "bid": ("task", "context"),
    "help": ("task", "context"),
    "work_offer": ("task", "context"),
    "settled": ("result",),
    "save": (),
    "restore": ("state",),
}


def load(file: Path, function: str) -> Any:
    sys.path.insert(0, str(file.resolve().parent))
    sys.argv = [str(file)]
    name = file.stem if is_importable(file) else "__mp_main__"
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.modules["__main__"] = as_main(module)
    loader.exec_module(module)
    if not callable(getattr(module, function, None)):
        raise LookupError(f"the file has no function named {function}, nor a class")
    return getattr(module, function)


def is_importable(file: Path) -> bool:
    """Whether a worker process that imported the file's name would get this file."""
    found = None if file.stem in sys.modules or "." in file.stem else importlib.util.find_spec(file.stem)
    return bool(found and found.origin and Path(found.origin).resolve() == file.resolve())


def as_main(module: ModuleType) -> ModuleType:
    """What stands for `__main__`, where pickles made by `python file.py` look for their classes.

    A worker that `multiprocessing` spawns first runs `__main__`'s file, under the name `__mp_main__`. That must
    never be this file, and need be the user's only if the worker cannot import it.
    """
    if module.__name__ == "__mp_main__":
        module.__spec__ = None
        return module

    def attribute(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(module, name)

    main = ModuleType("__main__")
    vars(main)["__getattr__"] = attribute
    return main


def plain(value: Any) -> Any:
    """NumPy's and PyTorch's arrays and numbers all have `tolist`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "__next__"):
        return list(value)
    # It is refused where it stands, so the other grid is not lost with it.
    return f"<{type(value).__name__}>"


def answer(result: Any) -> Any:
    if result is not None and not isinstance(result, (list, tuple, dict, str)):
        kind, result = type(result).__name__, plain(result)
        if not isinstance(result, list):
            raise TypeError(f"the solver returned a {kind}, which is not a grid")
    return result


def describe(error: BaseException) -> dict[str, str]:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    frames = [frame for frame in frames if not frame.filename.startswith("<frozen")]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    trace = "".join(traceback.format_list(frames[-8:])) if len(frames) > 1 else ""
    return {"error": f"{type(error).__name__}: {error}{place}\n{trace}".rstrip()}


class Served:
    """The user's function, or an instance of their class. `abilities` is None for a function."""

    def __init__(self, loaded: Any, args: dict[str, Any]) -> None:
        self.loop: Any = None
        self.abilities: dict[str, bool] | None = None
        if not isinstance(loaded, type):
            check_signature(loaded, getattr(loaded, "__name__", "solve"), "task", **args)
            self.target: Any = functools.partial(loaded, **args)
            return
        check_signature(loaded, loaded.__name__, **args)
        self.target = loaded(**args)
        has = {name: callable(getattr(self.target, name, None)) for name in METHODS}
        if not has["bid"] or has["save"] != has["restore"]:
            raise TypeError(f"{loaded.__name__} needs a method bid, and both or neither of save and restore")
        for name in filter(has.get, METHODS):
            check_signature(getattr(self.target, name), f"{loaded.__name__}.{name}", *METHODS[name])
        self.abilities = {"settled": has["settled"], "help": has["help"], "saves": has["save"]}
        self.abilities["work_offer"] = has["work_offer"]

    def reply(self, request: dict[str, Any]) -> Any:
        if not self.abilities:
            return answer(self.finished(self.target(request)))
        name = request["call"]
        if name == "restore":
            self.finished(self.target.restore(pickle.loads(base64.b64decode(request["state"]))))
            return None
        if name == "work_offer":
            return self.finished(self.target.work_offer(request["task"], request["context"]))
        try:
            result = self.finished(getattr(self.target, name)(*(request[key] for key in METHODS[name])))
            result = answer(result if name != "settled" or isinstance(result, dict) else None)
            reply = dict(result) if isinstance(result, dict) and "grid" not in result else {"guesses": result}
        except (Exception, SystemExit) as error:
            reply = describe(error)
        if self.abilities["saves"] and name != "help":
            reply["state"] = base64.b64encode(pickle.dumps(self.finished(self.target.save()))).decode()
        return reply

    def finished(self, result: Any) -> Any:
        """One loop serves every call, so that a client's connections last from one to the next."""
        if not inspect.isawaitable(result):
            return result
        import asyncio

        self.loop = self.loop or asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        return self.loop.run_until_complete(result)


def check_signature(function: Any, name: str, /, *names: str, **args: Any) -> None:
    try:
        inspect.signature(function, follow_wrapped=False).bind(*names, **args)
    except TypeError as error:
        raise TypeError(
            f"it is called as {name}({', '.join([*names, *(f'{key}=...' for key in args)])}): {error}"
        ) from None
    except ValueError:
        pass  # Some compiled functions do not tell theirs.


def main() -> None:
    # The pipes move out of the way, so that whatever the solver prints or reads cannot touch them.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    try:
        args = json.loads(requests.readline())["args"]
        served = Served(load(Path(sys.argv[1]).absolute(), sys.argv[2]), args)
    except BaseException as error:
        print(json.dumps(describe(error)), file=replies)
        return
    print(json.dumps(served.abilities), file=replies)
    for line in requests:
        try:
            reply = json.dumps(served.reply(json.loads(line)), default=plain)
        except (Exception, SystemExit) as error:
            reply = json.dumps(describe(error))
        print(reply, file=replies)


if __name__ == "__main__":
    main()
