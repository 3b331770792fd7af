"""What the vote reads of a prediction, and the weights that an unraised core gives to each."""

from typing import NamedTuple

# Far beyond any fitted weight, and it keeps the odds finite.
MAX_VOTE_WEIGHT = 10


class VoteFeatures(NamedTuple):
    """What counts for a prediction, or a weight for each. The weighted sum is the log-odds."""

    base: float
    holdout_nll: float
    holdout_correct: float
    train_nll: float
    turned: float
    nll: float
    votes: float
    refined: float
    verifier_nll: float
    surprises: float
    strangeness: float
    changes: float


# Rounded from a fit to the predictions for 120 tasks of `dev-study`.
UNRAISED_VOTE = VoteFeatures(
    base=-3.2,
    holdout_nll=-0.7,
    holdout_correct=0.8,
    train_nll=-1.5,
    turned=1.0,
    nll=-1.8,
    votes=1.8,
    refined=1.5,
    verifier_nll=-0.2,
    surprises=-1.0,
    strangeness=-2.3,
    changes=0.8,
)
