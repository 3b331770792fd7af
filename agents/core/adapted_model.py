"""A copy of the raised network that learns one puzzle. The raised weights themselves never change."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.random import Generator

from agents.core.augmented import PLAIN_INPUTS, Sheet, Sheets
from agents.core.feature_selection import SLOTS, Features
from agents.core.inputs import FIXED_INPUTS, FIXED_OUTPUTS, Question, draft_of, page
from agents.core.meta_weights import Endowment
from agents.core.model import Pass
from agents.core.objectives import Exercise, Setter, suspicion
from agents.core.optimizer import FusedAdam, shrink
from agents.core.pointer_head import chances
from agents.learning.mlp import Matrix, Weights
from dsl.language.evaluation import Meter
from dsl.language.values import Numbers

_RATE = 0.007
_PACES = {"senses": 5.0, "head": 2.0, "head_bias": 8.0, "mixer": 0.5, "update": 0.5}
_BATCH_CELLS = 250
_SURVEY_CELLS = 1000
_SURVEY_EVERY = 10
_RECRUITS = 3
_PRICE_NOISE = 1.0
_FITTED_NATS = 0.3
_SHRINK = 0.05
_PLAIN_SHRINK = 0.2
_OTHER_VIEW = 5

_WORK_PER_PASS = 70
_WORK_PER_PRODUCT = 4e-5
_WORK_PER_TEST = 2.5e-3


class Pupil:
    """`nats` is a running mean of its loss on a whole sheet."""

    def __init__(self, endowment: Endowment, sheets: Sheets, rng: Generator, meter: Meter, facts: bool) -> None:
        self.sheets = sheets
        self._steps = endowment.steps
        self._rng = rng
        self._meter = meter
        self._heeds_facts = facts
        self._raised = endowment.network
        self.columns = np.array([*range(FIXED_OUTPUTS), *(FIXED_OUTPUTS + sheets.source_numbers)])
        self.weights = {name: matrix.copy() for name, matrix in endowment.network.items()}
        self.weights |= {name: self.weights[name].take(self.columns, axis=-1) for name in ("head", "head_bias")}
        self.weights["senses"] = np.pad(self.weights["senses"], ((0, SLOTS), (0, 0)))
        prices = endowment.prices[sheets.channels] + rng.normal(0, _PRICE_NOISE, len(sheets.channels))
        self.features = Features(sheets.codes, prices.astype(np.float32))
        self._setter = Setter(sheets, self.features, rng)
        self._adam = FusedAdam(self.weights, _PACES)
        sizes = {name: matrix.size for name, matrix in self.weights.items()}
        products = sizes["senses"] + sizes["head"] + self._steps * (sizes["mixer"] + sizes["update"])
        self._work_per_cell = products * _WORK_PER_PRODUCT
        self._done = 0
        self.nats = np.inf

    @property
    def work_per_step(self) -> float:
        """An estimate, surveys included."""
        cells = max(_BATCH_CELLS, len(self.sheets.own) / sum(map(len, self.sheets.examples)))
        return 4.5 * (_WORK_PER_PASS + cells * self._work_per_cell)

    def train(
        self, examples: Sequence[int], steps: int, exercises: Mapping[str, float], settles: bool = False
    ) -> None:
        """`exercises` has each one's share. One that `settles` slows to a halt; any other stops once it fits."""
        sheets = [sheet for example in examples for sheet in self.sheets.examples[example]]
        names = self._rng.choice(
            list(exercises), steps, p=np.divide(list(exercises.values()), sum(exercises.values()))
        )
        self.nats = self.nats if settles else np.inf
        for step, name in enumerate(names):
            pace = min(1, 2 * (1 - step / steps)) if settles else 1
            if self._done % _SURVEY_EVERY == 0 and pace > 0.5 and self.nats > _FITTED_NATS and self._heeds_facts:
                self._survey(self._batch(sheets, _SURVEY_CELLS))
            chosen = self._batch(sheets, _BATCH_CELLS)
            loss = self._step(getattr(self._setter, name)(chosen), pace)
            if name in ("predict", "draw"):
                nats = loss * len(chosen[0].cells)
                self.nats = nats if self.nats == np.inf else 0.8 * self.nats + 0.2 * nats
            if not settles and self.nats < _FITTED_NATS / 3:
                break

    def chances(self, sheet: Sheet, draft: Matrix | None = None) -> Matrix:
        """Of each colour in each cell. They and the draft are in the upright order."""
        shown = page(
            self.sheets, self.features, sheet.cells, Question.OUTPUT, None if draft is None else draft[sheet.places]
        )
        self._spend(len(sheet.cells), 1)
        turned = chances(Pass(self.weights, self._steps, shown.inputs, shown.links).logits, shown.sources)
        upright = np.empty_like(turned)
        upright[sheet.places] = turned
        return upright

    def marks(self, example: int, views: int = 2) -> tuple[float, bool]:
        """Its loss on a demonstration, by the product over so many views, and whether it draws it right."""
        sheets = self.sheets.examples[example]
        logs = np.mean([logarithms(self.chances(sheet)) for sheet in sheets[::_OTHER_VIEW][:views]], axis=0)
        wanted = self.sheets.wanted[sheets[0].cells][np.argsort(sheets[0].places)]
        return -float(logs[np.arange(len(logs)), wanted].sum()), bool((logs.argmax(axis=1) == wanted).all())

    def suspicion(self, sheet: Sheet, colours: Numbers) -> float:
        shown = page(self.sheets, self.features, sheet.cells, Question.WRONG_CELLS, draft_of(colours[sheet.places]))
        self._spend(len(sheet.cells), 1)
        return suspicion(Pass(self.weights, self._steps, shown.inputs, shown.links).logits)

    def network(self) -> Weights:
        """The raised network with what this pupil has learned, but for its own tests."""
        network = {name: matrix.copy() for name, matrix in self._raised.items()}
        for name, matrix in network.items():
            learned = self.weights[name][: FIXED_INPUTS if name == "senses" else None]
            matrix[..., self.columns if name.startswith("head") else slice(None)] = learned
        return network

    def strengths(self) -> Matrix:
        """How much it makes of each slot's test."""
        return np.asarray(np.linalg.norm(self.weights["senses"][FIXED_INPUTS:], axis=1))

    def _batch(self, sheets: Sequence[Sheet], cells: int) -> list[Sheet]:
        chosen = []
        for index in self._rng.permutation(len(sheets)):
            chosen.append(sheets[index])
            if (cells := cells - len(sheets[index].cells)) <= len(sheets[index].cells) // 2:
                break
        return chosen

    def _step(self, exercise: Exercise, pace: float) -> float:
        self._spend(len(exercise.page.cells), 3)
        run = Pass(self.weights, self._steps, exercise.page.inputs, exercise.page.links)
        loss, slopes = exercise.loss(run.logits)
        self._adam.step(run.gradients(slopes)[0], _RATE * pace)
        for rows, pull in ((slice(2, PLAIN_INPUTS), _PLAIN_SHRINK), (slice(FIXED_INPUTS, None), _SHRINK)):
            shrink(self.weights["senses"][rows], pull * _RATE * pace * _PACES["senses"])
        self._done += 1
        return loss

    def _survey(self, chosen: Sequence[Sheet]) -> None:
        """New tests take the slots of the weakest."""
        exercise, slots = self._setter.draw(chosen), np.argsort(self.strengths(), kind="stable")[:_RECRUITS]
        cells, inputs = exercise.page.cells, exercise.page.inputs
        self._spend(len(cells), 3)
        self._meter.spend(len(self.sheets.codes) * (len(cells) + 200) * _WORK_PER_TEST)
        run = Pass(self.weights, self._steps, inputs, exercise.page.links)
        _, slopes = run.gradients(exercise.loss(run.logits)[1])
        inputs[:, FIXED_INPUTS + slots] = self.weights["senses"][FIXED_INPUTS + slots] = 0
        self.features.recruit(cells, slopes, np.hstack([inputs[:, :2], inputs[:, FIXED_INPUTS:]]), slots)

    def _spend(self, cells: int, passes: int) -> None:
        self._meter.spend(passes * (_WORK_PER_PASS + cells * self._work_per_cell))


def logarithms(chances: Matrix) -> Matrix:
    return np.log(chances.clip(1e-9, 1))
