"""The four things that the network is trained to do, each as a page and a loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from agents.core.augmented import Indexes, Sheet, Sheets
from agents.core.feature_selection import Features
from agents.core.inputs import Page, Question, draft_of, page
from agents.core.pointer_head import pointing_loss
from agents.learning.mlp import Matrix
from dsl.grid import COLOURS
from dsl.language.values import Mask, Numbers

_WHOLLY_MASKED = 0.8
_FALSE_SHARE = 0.05
_SHOWN_WEIGHT = 0.2
_SLIP_CELLS = 6


@dataclass(frozen=True)
class Exercise:
    """`loss` takes the logits, and gives the loss and its slopes."""

    page: Page
    loss: Callable[[Matrix], tuple[float, Matrix]]


@dataclass(frozen=True)
class Setter:
    """Sets each exercise on the sheets that it is given."""

    sheets: Sheets
    features: Features
    rng: Generator

    def draw(self, chosen: Sequence[Sheet]) -> Exercise:
        """The output from nothing."""
        cells = _cells(chosen)
        return self._denoising(cells, Question.OUTPUT, self.sheets.wanted[cells], None)

    def predict(self, chosen: Sequence[Sheet]) -> Exercise:
        """The output from a draft that is partly or wholly masked."""
        cells = _cells(chosen)
        shown = None if self.rng.random() < _WHOLLY_MASKED else self._some(cells)
        return self._denoising(cells, Question.OUTPUT, self.sheets.wanted[cells], shown)

    def model_inputs(self, chosen: Sequence[Sheet]) -> Exercise:
        cells = _cells(chosen)
        return self._denoising(cells, Question.INPUT, self.sheets.own[cells], self._some(cells))

    def verify(self, chosen: Sequence[Sheet]) -> Exercise:
        """Which cells of an answer are wrong."""
        cells, drafts = _cells(chosen), np.concatenate([self._spoiled(sheet) for sheet in chosen])
        shown = page(self.sheets, self.features, cells, Question.WRONG_CELLS, draft_of(drafts))
        return Exercise(shown, partial(_verifying_loss, drafts != self.sheets.wanted[cells]))

    def choose(self, chosen: Sequence[Sheet]) -> Exercise:
        """Which of two answers is right. The first is."""
        sheet = chosen[0]
        drafts = draft_of(np.concatenate([self.sheets.wanted[sheet.cells], self._spoiled(sheet)]))
        shown = page(self.sheets, self.features, _cells([sheet, sheet]), Question.WRONG_CELLS, drafts)
        return Exercise(shown, _choosing_loss)

    def _denoising(self, cells: Indexes, question: Question, wanted: Numbers, shown: Mask | None) -> Exercise:
        """A few of the colours that are shown are false, so that the network learns to mend a draft."""
        weights, draft = np.full(len(cells), 1 / len(cells), np.float32), None
        if shown is not None:
            is_false = self.rng.random(len(cells)) < _FALSE_SHARE
            draft = draft_of(np.where(is_false, self.rng.permutation(wanted), wanted), shown)
            weights[shown] *= _SHOWN_WEIGHT
        sheet = page(self.sheets, self.features, cells, question, draft)
        return Exercise(sheet, partial(pointing_loss, sources=sheet.sources, wanted=wanted, weights=weights))

    def _some(self, cells: Indexes) -> Mask:
        return self.rng.random(len(cells)) < self.rng.random()

    def _spoiled(self, sheet: Sheet) -> Numbers:
        """The answer with a run of its changes left undone, or of its cells in another of its colours."""
        wanted, own = self.sheets.wanted[sheet.cells], self.sheets.own[sheet.cells]
        result, changed, length = wanted.copy(), np.flatnonzero(wanted != own), 1 + self.rng.integers(_SLIP_CELLS)
        if len(changed) and self.rng.random() < 0.5:
            slip = changed[self.rng.integers(len(changed)) :][:length]
            result[slip] = own[slip]
        else:
            start = self.rng.integers(len(wanted))
            others = wanted[wanted != wanted[start]]
            result[start : start + length] = self.rng.choice(others) if len(others) else (own[start] + 1) % COLOURS
        return result


def suspicion(logits: Matrix) -> float:
    """Minus the logarithm of the chance that no cell of the draft is wrong."""
    return float(np.logaddexp(0, logits[:, 0]).sum())


def _cells(chosen: Sequence[Sheet]) -> Indexes:
    return np.concatenate([sheet.cells for sheet in chosen])


def _chance(logits: Matrix | float) -> Matrix:
    return np.asarray(0.5 * (1 + np.tanh(0.5 * logits)))


def _verifying_loss(is_wrong: Mask, logits: Matrix) -> tuple[float, Matrix]:
    slopes = np.zeros_like(logits)
    slopes[:, 0] = (_chance(logits[:, 0]) - is_wrong) / len(logits)
    return (suspicion(logits) - float(logits[is_wrong, 0].sum())) / len(logits), slopes


def _choosing_loss(logits: Matrix) -> tuple[float, Matrix]:
    half, slopes = len(logits) // 2, np.zeros_like(logits)
    regret = suspicion(logits[:half]) - suspicion(logits[half:])
    slopes[:, 0] = _chance(regret) * _chance(logits[:, 0]) * np.repeat([1, -1], half) / len(logits)
    return float(np.logaddexp(0, regret)) / len(logits), slopes
