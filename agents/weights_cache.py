"""Weights that are trained on first use and kept in the user's cache folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load, save

from agents.network import Weights
from protocols.storage import write_atomically

WEIGHTS_VERSION = 1


def cached_weights(name: str, train: Callable[[], Weights]) -> Weights:
    """Training is seeded, so a damaged or unwritable cache costs only time."""
    folder = Path(os.environ.get("ARC_SOCIETY_CACHE") or user_cache_path("arc-society"))
    path = folder / f"{name}-v{WEIGHTS_VERSION}.safetensors"
    with suppress(OSError, SafetensorError):
        return load(path.read_bytes())
    weights = train()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, save(weights, metadata={"version": str(WEIGHTS_VERSION)}))
    return weights
