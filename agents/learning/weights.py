"""The weights file: safetensors, with a label that says whose weights they are and how they were raised."""

from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
from msgspec import Struct
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from agents.learning.mlp import Weights
from agents.upbringing import Learner, without_folders
from dsl.inputs import InputError, inside
from protocols.codec import MalformedError, from_json, to_json

L = TypeVar("L")

# One key, because safetensors writes several in no fixed order.
_KEY = "arc-society"
_MAX_BYTES = 256 << 20


class Label(Struct, frozen=True):
    version: Literal[1]
    mind: str
    curriculum: dict[str, Any]


def weights_file(weights: Weights, upbringing: Learner) -> bytes:
    curriculum = without_folders(upbringing.plain())["curriculum"]
    return save(weights, {_KEY: to_json(Label(1, upbringing.mind, curriculum))})


def read_weights(path: Path, mind: str) -> tuple[Weights, Label]:
    weights, label = read_labelled(path, _KEY, Label, "society raise")
    if label.mind != mind:
        raise InputError(f"{path}: these weights are for the mind {label.mind}, not {mind}")
    return weights, label


def read_labelled(path: Path, key: str, kind: type[L], command: str) -> tuple[Weights, L]:
    """A file that the `command` wrote, with the label under its `key`."""
    with inside(path):
        if not path.is_file():
            raise InputError(f"no such file; {command} makes it")
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"the file is over {_MAX_BYTES >> 20} MB")
        try:
            with safe_open(path, "numpy") as file:
                label = from_json((file.metadata() or {}).get(key, "{}"), kind)
                weights = {name: file.get_tensor(name) for name in list(file.keys())}
        except (SafetensorError, MalformedError, OSError) as error:
            raise InputError(f"not weights that {command} wrote: {error}") from None
        if not all(np.isfinite(matrix).all() for matrix in weights.values()):
            raise InputError("some weights are not finite numbers")
        return weights, label
