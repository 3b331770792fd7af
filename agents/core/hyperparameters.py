"""The numbers that govern a fit. An unraised core has the hand-set ones below, and a raising scales each."""

from typing import NamedTuple

import numpy as np

from agents.learning.mlp import Matrix

# The most that a raising may move a number's logarithm. It keeps a long random drift from breaking a fit.
MAX_LOG_SCALE = 3.0


class Hyperparameters(NamedTuple):
    # Multiples of Adam's common rate. A fit has few steps, so the layers that read and write learn fast, and the
    # recursion, where large steps compound, slowly.
    senses_rate: float = 5.0
    recursion_rate: float = 0.5
    head_rate: float = 2.0
    head_bias_rate: float = 8.0
    # Adam's. Larger than usual, so that a weight with almost no gradient takes almost no step.
    epsilon: float = 1e-5
    # The group-lasso penalties on selected tests, on the cell's colour, and on the other plain inputs. More drops
    # weak inputs, some of them true.
    test_shrink: float = 0.05
    colour_shrink: float = 0.2
    plain_shrink: float = 0.2
    # A step's cells. More give a steadier gradient, and fewer steps for the work.
    batch_cells: float = 250
    # The weight in the loss of a cell that changes, beside 1 for a cell that stays.
    changed_weight: float = 1.0
    # Selecting tests: on how many cells, how often in steps, and how many at a time. More finds the right tests
    # sooner, but a selection costs several steps and forgets what the replaced tests had learned.
    selection_cells: float = 1000
    select_every: float = 10
    tests_a_selection: float = 3
    # The noise on the channels' prices in an arm's first fit.
    price_noise: float = 1.0
    # Below this loss no more tests are selected, and below a third of it training stops. Lower fits more exactly,
    # and takes on more tests by chance.
    fitted_nats: float = 0.3
    # The steps before the holdout is scored, then on all demonstrations, then of annealing, as shares of the arm's.
    first_share: float = 1.0
    second_share: float = 0.5
    annealing_share: float = 0.2
    # Factors on the starting network: on what it takes from other cells, on how far a source's price lowers its
    # logit, and on the odds of naming a colour outright.
    message_gain: float = 1.0
    source_gain: float = 1.0
    constant_odds: float = 1.0

    @classmethod
    def scaled(cls, log_scales: Matrix) -> "Hyperparameters":
        return cls(*(np.array(cls()) * np.exp(log_scales)).tolist())


def whole(number: float) -> int:
    return max(1, round(number))
