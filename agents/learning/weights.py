"""The weights file: safetensors, with a label that says whose weights they are and how they were raised."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from agents.learning.mlp import Weights
from agents.upbringing import Learner, without_folders
from dsl.inputs import InputError, inside
from protocols.codec import MalformedError, from_json, to_json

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
    with inside(path):
        if not path.is_file():
            raise InputError("no such file; society raise makes it")
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"the file is over {_MAX_BYTES >> 20} MB")
        try:
            with safe_open(path, "numpy") as file:
                label = from_json((file.metadata() or {}).get(_KEY, "{}"), Label)
                weights = {name: file.get_tensor(name) for name in list(file.keys())}
        except (SafetensorError, MalformedError, OSError) as error:
            raise InputError(f"not weights that society raise wrote: {error}") from None
        if label.mind != mind:
            raise InputError(f"these weights are for the mind {label.mind}, not {mind}")
        if not all(np.isfinite(matrix).all() for matrix in weights.values()):
            raise InputError("some weights are not finite numbers")
        return weights, label
