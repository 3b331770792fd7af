"""What the networks that judge a view are told of it, and how their outputs are made the same on every machine."""

import numpy as np

from agents.learning.mlp import Matrix, Weights
from agents.minds.guidance.sketch import SKETCH_SIZE

# The kinds of view, in the order in which weights files have them. "puzzle" is the puzzle, searched in every way.
KINDS = (
    "puzzle",
    "plain",
    "background",
    "lattice",
    "window",
    "turn",
    "palette",
    "patch",
    "backdrop",
    "omission",
    "remainder",
)
INPUT_SIZE = SKETCH_SIZE + len(KINDS)


def with_kind(sketch: Matrix, kind: str) -> Matrix:
    return np.concatenate([sketch, np.arange(len(KINDS)) == KINDS.index(kind)], dtype=np.float32)


def exact(weights: Weights) -> Weights:
    return {name: matrix.astype(np.float64) for name, matrix in weights.items()}


def rounded(values: Matrix) -> Matrix:
    """Machines sum in different orders. In 64 bits and rounded, they agree, and so their searches do."""
    return np.asarray(np.round(values * 64) / 64)


def names_in(text: Matrix) -> list[str]:
    """Those of a network's outputs, which a weights file keeps as bytes."""
    return text.tobytes().decode(errors="replace").split()
