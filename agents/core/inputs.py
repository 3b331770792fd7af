"""What the network is shown: some examples, a draft of their answers that may be masked, and what it is asked."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from agents.core.augmented import PLAIN_INPUTS, Dataset, Indexes
from agents.core.feature_selection import SLOTS, SelectedFeatures
from agents.core.mixing import NEIGHBOURS, Links
from agents.core.pointer_head import Codes
from agents.learning.mlp import Matrix
from dsl.grid import COLOURS
from dsl.language.values import CLEAR, Mask, Numbers


class Question(IntEnum):
    OUTPUT = 0
    INPUT = 1
    WRONG_CELLS = 2


# After the plain inputs: the question, the mask, the draft, and whether it keeps the canvas's colour.
_MASK = PLAIN_INPUTS + len(Question)
_DRAFT = slice(_MASK + 1, _MASK + 1 + COLOURS)
FIXED_INPUTS = _DRAFT.stop + 1
# Before the examples' own sources: whether the draft is wrong, each colour, the draft here and at each neighbour.
CONSTANTS = slice(1, 1 + COLOURS)
FIXED_OUTPUTS = CONSTANTS.stop + 1 + NEIGHBOURS
_FIXED_SOURCES = np.array([CLEAR, *range(COLOURS), *[CLEAR] * (1 + NEIGHBOURS)], np.uint8)


@dataclass(frozen=True)
class ModelInput:
    cells: Indexes
    inputs: Matrix
    links: Links
    sources: Codes


def model_input(
    data: Dataset, features: SelectedFeatures, cells: Indexes, question: Question, draft: Matrix | None
) -> ModelInput:
    """A row of the draft has a share for each colour. What they leave of 1 is masked."""
    inputs = np.zeros((len(cells), FIXED_INPUTS + SLOTS), np.float32)
    sources = np.full((len(cells), FIXED_OUTPUTS + data.sources.shape[1]), CLEAR, np.uint8)
    sources[:, :FIXED_OUTPUTS], links = _FIXED_SOURCES, data.links.take(cells, axis=0)
    inputs[:, PLAIN_INPUTS + question] = inputs[:, _MASK] = 1
    if question is Question.INPUT:
        # The facts and the groups would give the input away.
        links[:, NEIGHBOURS:-1] = 0
    else:
        inputs[:, :PLAIN_INPUTS] = data.plain.take(cells, axis=0)
        inputs[:, FIXED_INPUTS:] = features.values.take(cells, axis=0)
        sources[:, FIXED_OUTPUTS:] = data.sources.take(cells, axis=0)
    if draft is not None:
        places, shown = np.arange(len(cells)), draft.sum(axis=1)
        inputs[:, _DRAFT], inputs[:, _MASK] = draft, 1 - shown
        inputs[:, _DRAFT.stop] = draft[places, data.own[cells]] * (question is not Question.INPUT)
        sources[:, CONSTANTS.stop] = colours = np.where(shown >= 0.5, draft.argmax(axis=1), CLEAR)
        steps = links[:, :NEIGHBOURS]
        sources[:, CONSTANTS.stop + 1 : FIXED_OUTPUTS] = np.where(steps, colours[places[:, None] + steps], CLEAR)
    return ModelInput(cells, inputs, links, sources)


def draft_of(colours: Numbers, shown: Mask | None = None) -> Matrix:
    rows = np.eye(CLEAR + 1, COLOURS, dtype=np.float32)
    return rows.take(colours if shown is None else np.where(shown, colours, CLEAR), axis=0)
