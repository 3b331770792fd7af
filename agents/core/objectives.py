"""The four things that the network is trained to do, each as an input and a loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from agents.core.augmented import AugmentedExample, Dataset, Indexes
from agents.core.feature_selection import SelectedFeatures
from agents.core.inputs import ModelInput, Question, draft_of, model_input
from agents.core.pointer_head import pointing_loss
from agents.learning.mlp import Matrix
from dsl.grid import COLOURS
from dsl.language.values import Mask, Numbers

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How often `predict` shows no draft. Less teaches it to mend drafts, and more to draw from nothing.
_WHOLLY_MASKED = 0.8
# The share of a draft's colours that are false. With none, it would learn to copy whatever is shown.
_FALSE_SHARE = 0.05
# The weight in the loss of a cell that is shown, which is easy.
_SHOWN_WEIGHT = 0.2
# The most cells that differ in a wrong answer. Fewer make verifying harder, and more like a near miss.
_CORRUPTED_CELLS = 6


@dataclass(frozen=True)
class Objective:
    """One batch to train on. `loss` takes the logits, and gives the loss and its gradients."""

    model_input: ModelInput
    loss: Callable[[Matrix], tuple[float, Matrix]]


@dataclass(frozen=True)
class Sampler:
    """Makes each kind of objective from the examples that it is given. The methods are called by name."""

    data: Dataset
    features: SelectedFeatures
    rng: Generator
    changed_weight: float = 1.0

    def draw(self, chosen: Sequence[AugmentedExample]) -> Objective:
        """The output from nothing."""
        cells = _cells(chosen)
        return self._denoising(cells, Question.OUTPUT, self.data.wanted[cells], None)

    def predict(self, chosen: Sequence[AugmentedExample]) -> Objective:
        """The output from a draft that is partly or wholly masked."""
        cells = _cells(chosen)
        shown = None if self.rng.random() < _WHOLLY_MASKED else self._some(cells)
        return self._denoising(cells, Question.OUTPUT, self.data.wanted[cells], shown)

    def model_inputs(self, chosen: Sequence[AugmentedExample]) -> Objective:
        cells = _cells(chosen)
        return self._denoising(cells, Question.INPUT, self.data.own[cells], self._some(cells))

    def verify(self, chosen: Sequence[AugmentedExample]) -> Objective:
        """Which cells of an answer are wrong."""
        cells, drafts = _cells(chosen), np.concatenate([self._corrupted(variant) for variant in chosen])
        shown = model_input(self.data, self.features, cells, Question.WRONG_CELLS, draft_of(drafts))
        return Objective(shown, partial(_verifying_loss, drafts != self.data.wanted[cells]))

    def choose(self, chosen: Sequence[AugmentedExample]) -> Objective:
        """Which of two answers is right. The first is."""
        variant = chosen[0]
        drafts = draft_of(np.concatenate([self.data.wanted[variant.cells], self._corrupted(variant)]))
        shown = model_input(self.data, self.features, _cells([variant, variant]), Question.WRONG_CELLS, drafts)
        return Objective(shown, _choosing_loss)

    def _denoising(self, cells: Indexes, question: Question, wanted: Numbers, shown: Mask | None) -> Objective:
        """A few of the colours that are shown are false, so that the network learns to mend a draft."""
        weights, draft = np.full(len(cells), 1 / len(cells), np.float32), None
        weights[wanted != self.data.own[cells]] *= self.changed_weight
        if shown is not None:
            is_false = self.rng.random(len(cells)) < _FALSE_SHARE
            draft = draft_of(np.where(is_false, self.rng.permutation(wanted), wanted), shown)
            weights[shown] *= _SHOWN_WEIGHT
        given = model_input(self.data, self.features, cells, question, draft)
        return Objective(given, partial(pointing_loss, sources=given.sources, wanted=wanted, weights=weights))

    def _some(self, cells: Indexes) -> Mask:
        return self.rng.random(len(cells)) < self.rng.random()

    def _corrupted(self, variant: AugmentedExample) -> Numbers:
        """The answer with a run of its changes left undone, or of its cells in another of its colours."""
        wanted, own = self.data.wanted[variant.cells], self.data.own[variant.cells]
        result, changed, length = (
            wanted.copy(),
            np.flatnonzero(wanted != own),
            1 + self.rng.integers(_CORRUPTED_CELLS),
        )
        if len(changed) and self.rng.random() < 0.5:
            undone = changed[self.rng.integers(len(changed)) :][:length]
            result[undone] = own[undone]
        else:
            start = self.rng.integers(len(wanted))
            others = wanted[wanted != wanted[start]]
            result[start : start + length] = self.rng.choice(others) if len(others) else (own[start] + 1) % COLOURS
        return result


def verifier_nll(logits: Matrix) -> float:
    """Minus the logarithm of the chance that no cell of the draft is wrong."""
    return float(np.logaddexp(0, logits[:, 0]).sum())


def _cells(chosen: Sequence[AugmentedExample]) -> Indexes:
    return np.concatenate([variant.cells for variant in chosen])


def _sigmoid(logits: Matrix | float) -> Matrix:
    return np.asarray(0.5 * (1 + np.tanh(0.5 * logits)))


def _verifying_loss(is_wrong: Mask, logits: Matrix) -> tuple[float, Matrix]:
    grads = np.zeros_like(logits)
    grads[:, 0] = (_sigmoid(logits[:, 0]) - is_wrong) / len(logits)
    return (verifier_nll(logits) - float(logits[is_wrong, 0].sum())) / len(logits), grads


def _choosing_loss(logits: Matrix) -> tuple[float, Matrix]:
    half, grads = len(logits) // 2, np.zeros_like(logits)
    regret = verifier_nll(logits[:half]) - verifier_nll(logits[half:])
    grads[:, 0] = _sigmoid(regret) * _sigmoid(logits[:, 0]) * np.repeat([1, -1], half) / len(logits)
    return float(np.logaddexp(0, regret)) / len(logits), grads
