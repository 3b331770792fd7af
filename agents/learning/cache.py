"""The user's cache folder, and the weights that are trained on first use and kept there."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load, save

from agents.learning.mlp import Weights
from agents.learning.sources import source_digest
from dsl.language.expression import ADDED
from protocols.codec import to_json
from protocols.storage import write_atomically

WEIGHTS_VERSION = 1


def cache_folder(name: str) -> Path:
    """Where the user's cannot be written, as in a locked-down container, one that ends with this process."""
    with suppress(OSError):
        (folder := _users_cache() / name).mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    (folder := Path(_temporary_cache().name, name)).mkdir(parents=True, exist_ok=True)
    return folder


def _users_cache() -> Path:
    try:
        return Path(os.environ.get("ARC_SOCIETY_CACHE") or user_cache_path("arc-society").expanduser())
    except RuntimeError as error:
        raise OSError("the user has no home") from error


@cache
def _temporary_cache() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="arc-society-")


def code_digest() -> str:
    """Of the language, with any plug-ins in use, and the agents. What other code found is not taken for theirs."""
    added = [(operation.name, origin) for operation, origin in ADDED.items()]
    return hashlib.sha256(to_json((_own_digest(), added)).encode()).hexdigest()[:12] if added else _own_digest()


@cache
def _own_digest() -> str:
    return source_digest(("agents", "dsl"))[:12]


def cached_weights(recipe: object, train: Callable[[], Weights]) -> Weights:
    """`recipe` is a record of all that the training depends on. A damaged or unwritable cache costs only time."""
    file = _file_name(recipe)
    with suppress(OSError, SafetensorError):
        return load((_users_cache() / "weights" / file).read_bytes())
    weights = train()
    with suppress(OSError):
        write_atomically(cache_folder("weights") / file, save(weights, {"version": str(WEIGHTS_VERSION)}))
    return weights


def checkpoint_of(recipe: object) -> Path:
    return cache_folder("checkpoints") / _file_name(recipe)


def _file_name(recipe: object) -> str:
    return f"{hashlib.sha256(to_json(recipe).encode()).hexdigest()[:24]}-v{WEIGHTS_VERSION}.safetensors"
