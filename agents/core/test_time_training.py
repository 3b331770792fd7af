"""Test-time training: one model after another is fitted to the puzzle, each first without one demonstration.

A fit starts from the raised weights, and trains on all demonstrations but one. Its loss on that one is the
only honest sign of whether it has found the rule, so it is recorded for the vote. The fit then trains on them all,
and ends with the learning rate annealed to zero.

It is not known beforehand which canvas suits the puzzle, nor whether its rule holds in every turn. So each choice
is an arm, as of a bandit: every arm is tried once, and after that each gets work in proportion to how well its fits
did. An arm holds out another demonstration each time, and trains for longer if it failed to fit.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from agents.core import verifier
from agents.core.adapted_model import AdaptedModel
from agents.core.augmented import Dataset, lay_out
from agents.core.canvases import Canvas, find_canvases
from agents.core.meta_weights import MetaWeights
from agents.core.upbringing import Methods
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.language.values import TURNS
from dsl.task import Puzzle

# The numbers below were set by hand, and no measurement of any one of them is on record.

# An arm's first fit, upright and in all turns. Longer fits learn harder rules, and leave fewer to vote.
_STEPS = 80
_TURNED_STEPS = 160
# After a fit that fails, the arm's next is so many times longer, up to the most.
_LONGER = 1.5
_MOST_STEPS = 1000
# An arm is dropped when the work that is left would buy fewer steps, which would learn too little.
_LEAST_STEPS = 12
# A fit has failed if its loss on the demonstrations is above this.
_FIT_NATS = 1.0
# Eight turns take eight times the work and memory to lay out, so larger puzzles stay upright.
_MAX_TURNED_CELLS = 7000
# The most fits; and how many right holdouts in a row end the training. Fewer save work, and leave a smaller vote.
_MAX_FITS = 64
_SURE_FITS = 3


@dataclass(frozen=True)
class Fit:
    """One trained model.

    `holdout_nll` is the loss on the demonstration that was held out, and `train_nll` the last loss on all.
    """

    canvas: Canvas
    model: AdaptedModel
    holdout_nll: float
    holdout_correct: bool
    train_nll: float

    @property
    def merit(self) -> float:
        return 1 / (1 + self.holdout_nll + self.train_nll)


@dataclass
class _Arm:
    """A canvas, upright or in every turn. `history` has each fit's merit, and whether its holdout was right."""

    canvas: Canvas
    turns: Sequence[int]
    steps: float
    data: Dataset | None = None
    work: float = 0.0
    history: list[tuple[float, bool]] = field(default_factory=list)

    @property
    def priority(self) -> float:
        """Each is tried once. After that, the work goes to each in proportion to its merit."""
        return float(np.mean([merit for merit, _ in self.history])) / self.work if self.history else np.inf


@dataclass(frozen=True)
class Scheduler:
    meta_weights: MetaWeights
    methods: Methods

    def fits(self, puzzle: Puzzle, meter: Meter, unseen: int = 0) -> Iterator[Fit]:
        """Until the work is spent, or several in a row get their holdout right.

        It never trains on the first `unseen` pairs.
        """
        rng = np.random.default_rng(0)
        with suppress(OutOfWorkError):
            arms = list(_arms(list(find_canvases(puzzle, meter))))
            for _ in range(_MAX_FITS if self.methods.test_time_training else len(arms)):
                if not arms:
                    return
                arm, began = max(arms, key=lambda each: each.priority), meter.count.work
                weights, is_first = self.meta_weights, not arm.history
                arm.data = arm.data or lay_out(
                    arm.canvas, arm.turns, weights.prices, meter, weights.skipped(arm.turns)
                )
                # A fit is planned to fit the work that is left, and is not lost if it runs a little over.
                model = AdaptedModel(weights, arm.data, rng, Meter(count=meter.count), self.methods.facts, is_first)
                hyper = model.hyperparameters
                length = hyper.first_share + hyper.second_share + hyper.annealing_share
                steps = min(arm.steps, meter.left / model.work_per_step / length)
                if steps < _LEAST_STEPS:
                    arms.remove(arm)
                    continue
                examples = list(range(unseen, arm.data.demonstrations))
                scores = self.fit(model, examples, examples[~len(arm.history) % len(examples)], steps)
                yield (fit := Fit(arm.canvas, model, *scores))
                arm.history.append((fit.merit, fit.holdout_correct))
                arm.work += meter.count.work - began
                arm.steps = min(_MOST_STEPS, arm.steps * (_LONGER if fit.train_nll > _FIT_NATS else 1))
                if [holdout_correct for _, holdout_correct in arm.history[-_SURE_FITS:]] == [True] * _SURE_FITS:
                    return

    def fit(
        self, model: AdaptedModel, examples: list[int], held_out: int, steps: float
    ) -> tuple[float, bool, float]:
        """Trains the model, and gives the scores that a `Fit` has."""
        objectives, others = _objectives(self.methods), [example for example in examples if example != held_out]
        steps, hyper = steps * self.methods.test_time_training, model.hyperparameters
        if others:
            model.train(others, int(steps * hyper.first_share), objectives)
        holdout_nll, holdout_correct = model.evaluate(held_out)
        model.train(examples, int(steps * (hyper.second_share if others else hyper.first_share)), objectives)
        model.train(examples, int(steps * hyper.annealing_share), objectives, anneal=True)
        return holdout_nll, holdout_correct, sum(model.evaluate(example, views=1)[0] for example in examples)


def first_steps(is_turned: bool) -> int:
    return _TURNED_STEPS if is_turned else _STEPS


def _objectives(methods: Methods) -> dict[str, float]:
    """By default a model learns only to draw.

    The methods that show it a draft need it to have trained on drafts.
    """
    reads_drafts = methods.soft_masking or methods.depth_first
    return {"predict" if reads_drafts else "draw": 1.0} | (verifier.OBJECTIVES if methods.verifier else {})


def _arms(found: Sequence[Canvas]) -> Iterator[_Arm]:
    for canvas in found:
        yield _Arm(canvas, TURNS[:1], _STEPS)
        # A view that turns each example to face one way would be undone by more turns.
        if canvas.view.kind != "turn" and sum(grid.size for grid in canvas.grids) <= _MAX_TURNED_CELLS:
            yield _Arm(canvas, TURNS, _TURNED_STEPS)
