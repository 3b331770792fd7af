"""A copy of the raised network that learns one puzzle. The raised weights themselves never change."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from agents.core.augmented import PLAIN_INPUTS, AugmentedExample, Dataset
from agents.core.chooser import Shortlist
from agents.core.feature_selection import SLOTS, SelectedFeatures
from agents.core.hyperparameters import whole
from agents.core.inputs import CONSTANTS, FIXED_INPUTS, FIXED_OUTPUTS, Question, model_input
from agents.core.meta_weights import MetaWeights
from agents.core.model import ForwardPass
from agents.core.objectives import Objective, Sampler
from agents.core.optimizer import FusedAdam, shrink
from agents.core.pointer_head import Codes, probs
from agents.learning.mlp import Matrix, Weights
from dsl.grid import COLOURS
from dsl.language.evaluation import Meter

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Adam's common learning rate. `Hyperparameters` has each array's multiple of it.
_RATE = 0.007
# Noise on the channels' prices makes an arm's later fits choose different tests, so that their vote means
# something.
_PRICE_NOISE = 1.0
# The inputs that have a penalty: the cell's colour, the other plain inputs, and the selected tests.
_SHRUNK = (slice(2, 2 + COLOURS), slice(2 + COLOURS, PLAIN_INPUTS), slice(FIXED_INPUTS, None))
# A holdout is scored upright and in this turn. More turns would be steadier, at a pass each.
_OTHER_VIEW = 5

# The estimated work of a pass, of one multiplication in it, and of testing one channel on one cell.
_WORK_PER_PASS = 70
_WORK_PER_PRODUCT = 4e-5
_WORK_PER_TEST = 2.5e-3
# And of asking the chooser once.
_WORK_PER_CHOICE = 300
# A selection takes about as much work as so many passes.
_PASSES_A_SELECTION = 15


class AdaptedModel:
    """The network, with slots for the tests that it selects.

    `running_nll` is its recent loss on a whole example.
    """

    def __init__(
        self,
        meta_weights: MetaWeights,
        data: Dataset,
        rng: Generator,
        meter: Meter,
        facts: bool,
        is_first: bool = True,
    ) -> None:
        self.data = data
        self.hyperparameters = hyper = meta_weights.hyperparameters(data.is_turned)
        self._steps = meta_weights.steps
        self._rng = rng
        self._meter = meter
        self._uses_facts = facts
        self._raised = meta_weights.network
        self.columns = np.array([*range(FIXED_OUTPUTS), *(FIXED_OUTPUTS + data.source_numbers)])
        self.weights = {name: matrix.copy() for name, matrix in meta_weights.network.items()}
        self.weights |= {name: self.weights[name].take(self.columns, axis=-1) for name in ("head", "head_bias")}
        self.weights["senses"] = np.pad(self.weights["senses"], ((0, SLOTS), (0, 0)))
        self.weights["mixer"][meta_weights.width :] *= hyper.message_gain
        self.weights["head_bias"][CONSTANTS] += np.log(hyper.constant_odds)
        self.weights["head_bias"][FIXED_OUTPUTS + 1 :] *= hyper.source_gain
        noise = rng.normal(0, hyper.price_noise if is_first else _PRICE_NOISE, len(data.channels))
        prices = (meta_weights.prices[data.channels] + noise).astype(np.float32)
        self.features = SelectedFeatures(data, prices, meta_weights.chooser)
        self._sampler = Sampler(data, self.features, rng, hyper.changed_weight)
        rates = {"senses": hyper.senses_rate, "head": hyper.head_rate, "head_bias": hyper.head_bias_rate}
        rates |= {
            "mixer": hyper.recursion_rate,
            "mixer_bias": 2 * hyper.recursion_rate,
            "update": hyper.recursion_rate,
        }
        self._adam = FusedAdam(self.weights, rates, hyper.epsilon)
        self._work_per_choice = _WORK_PER_CHOICE * bool(meta_weights.chooser)
        sizes = {name: matrix.size for name, matrix in self.weights.items()}
        products = sizes["senses"] + sizes["head"] + self._steps * (sizes["mixer"] + sizes["update"])
        self._work_per_cell = products * _WORK_PER_PRODUCT
        self._done = 0
        self.running_nll = np.inf

    @property
    def work_per_step(self) -> float:
        """An estimate, with the selection of features."""
        hyper = self.hyperparameters
        cells = max(hyper.batch_cells, len(self.data.own) / sum(map(len, self.data.examples)))
        return (3 + _PASSES_A_SELECTION / whole(hyper.select_every)) * (
            _WORK_PER_PASS + cells * self._work_per_cell
        )

    def train(
        self, examples: Sequence[int], steps: int, objectives: Mapping[str, float], anneal: bool = False
    ) -> None:
        """`objectives` has each one's share. With `anneal` it slows to a halt; otherwise it stops once it fits."""
        variants = [variant for example in examples for variant in self.data.examples[example]]
        names = self._rng.choice(
            list(objectives), steps, p=np.divide(list(objectives.values()), sum(objectives.values()))
        )
        hyper, self.running_nll = self.hyperparameters, self.running_nll if anneal else np.inf
        for step, name in enumerate(names):
            lr_scale = min(1, 2 * (1 - step / steps)) if anneal else 1
            if (
                self._done % whole(hyper.select_every) == 0
                and lr_scale > 0.5
                and self.running_nll > hyper.fitted_nats
                and self._uses_facts
            ):
                self._select_features(self._batch(variants, whole(hyper.selection_cells)))
            chosen = self._batch(variants, whole(hyper.batch_cells))
            loss = self._step(getattr(self._sampler, name)(chosen), lr_scale)
            if name in ("predict", "draw"):
                nll = loss * len(chosen[0].cells)
                self.running_nll = nll if self.running_nll == np.inf else 0.8 * self.running_nll + 0.2 * nll
            if not anneal and self.running_nll < hyper.fitted_nats / 3:
                break

    def forward(self, variant: AugmentedExample, question: Question, draft: Matrix | None) -> tuple[Matrix, Codes]:
        """The logits, and the colours that they point at. The draft is in the upright order, and these are not."""
        turned_draft = None if draft is None else draft[variant.places]
        shown = model_input(self.data, self.features, variant.cells, question, turned_draft)
        self._spend(len(variant.cells), 1)
        return ForwardPass(self.weights, self._steps, shown.inputs, shown.links).logits, shown.sources

    def probs(self, variant: AugmentedExample, draft: Matrix | None = None) -> Matrix:
        """Of each colour in each cell. They and the draft are in the upright order."""
        turned = probs(*self.forward(variant, Question.OUTPUT, draft))
        upright = np.empty_like(turned)
        upright[variant.places] = turned
        return upright

    def evaluate(self, example: int, views: int = 2) -> tuple[float, bool]:
        """Its loss on a demonstration, by the product over so many views, and whether it draws it right."""
        variants = self.data.examples[example]
        logs = np.mean([logarithms(self.probs(variant)) for variant in variants[::_OTHER_VIEW][:views]], axis=0)
        wanted = self.data.wanted[variants[0].cells][np.argsort(variants[0].places)]
        return -float(logs[np.arange(len(logs)), wanted].sum()), bool((logs.argmax(axis=1) == wanted).all())

    def network(self) -> Weights:
        """The raised network with what this model has learned, but for its own tests."""
        network = {name: matrix.copy() for name, matrix in self._raised.items()}
        for name, matrix in network.items():
            learned = self.weights[name][: FIXED_INPUTS if name == "senses" else None]
            matrix[..., self.columns if name.startswith("head") else slice(None)] = learned
        return network

    def strengths(self) -> Matrix:
        """How much it makes of each slot's test."""
        return np.asarray(np.linalg.norm(self.weights["senses"][FIXED_INPUTS:], axis=1))

    def _batch(self, variants: Sequence[AugmentedExample], cells: int) -> list[AugmentedExample]:
        chosen = []
        for index in self._rng.permutation(len(variants)):
            chosen.append(variants[index])
            if (cells := cells - len(variants[index].cells)) <= len(variants[index].cells) // 2:
                break
        return chosen

    def _step(self, objective: Objective, lr_scale: float) -> float:
        self._spend(len(objective.model_input.cells), 3)
        run = ForwardPass(self.weights, self._steps, objective.model_input.inputs, objective.model_input.links)
        loss, grads = objective.loss(run.logits)
        self._adam.step(run.gradients(grads)[0], _RATE * lr_scale)
        hyper = self.hyperparameters
        for rows, strength in zip(
            _SHRUNK, (hyper.colour_shrink, hyper.plain_shrink, hyper.test_shrink), strict=True
        ):
            shrink(self.weights["senses"][rows], strength * _RATE * lr_scale * hyper.senses_rate)
        self._done += 1
        return loss

    def _select_features(self, chosen: Sequence[AugmentedExample]) -> Shortlist:
        """New tests take the slots of the weakest."""
        slots = np.argsort(self.strengths(), kind="stable")[: whole(self.hyperparameters.tests_a_selection)]
        cells, (grads, inputs) = np.concatenate([variant.cells for variant in chosen]), self._gradients(chosen)
        self._meter.spend(len(self.data.codes) * (len(cells) + 200) * _WORK_PER_TEST + self._work_per_choice)
        inputs[:, FIXED_INPUTS + slots] = self.weights["senses"][FIXED_INPUTS + slots] = 0
        return self.features.select(cells, grads, np.hstack([inputs[:, :2], inputs[:, FIXED_INPUTS:]]), slots)

    def _gradients(self, chosen: Sequence[AugmentedExample]) -> tuple[Matrix, Matrix]:
        """Of its loss in drawing these examples, at the first state; and its inputs."""
        objective = self._sampler.draw(chosen)
        self._spend(len(objective.model_input.cells), 3)
        run = ForwardPass(self.weights, self._steps, objective.model_input.inputs, objective.model_input.links)
        return run.gradients(objective.loss(run.logits)[1])[1], objective.model_input.inputs

    def _spend(self, cells: int, passes: int) -> None:
        self._meter.spend(passes * (_WORK_PER_PASS + cells * self._work_per_cell))


def likeliest(probs: Matrix) -> bytes:
    """Each cell's likeliest colour, in a form that can be counted."""
    return bytes(probs.argmax(axis=1).astype(np.uint8))


def logarithms(probs: Matrix) -> Matrix:
    return np.log(probs.clip(1e-9, 1))
