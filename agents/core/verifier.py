"""The method `verifier`: asking the model which cells of a prediction are wrong, and counting that in the vote.

It is off by default, since switching it off lowered no figure in docs/benchmarks.md.
"""

from agents.core.adapted_model import AdaptedModel
from agents.core.augmented import AugmentedExample
from agents.core.inputs import Question, draft_of
from agents.core.objectives import verifier_nll
from dsl.language.values import Numbers

# Shares of test-time training's steps, beside 1 for drawing. They are steps in which it does not learn to draw.
OBJECTIVES = {"verify": 0.1, "choose": 0.05}


def nll(model: AdaptedModel, variant: AugmentedExample, colours: Numbers) -> float:
    """Minus the logarithm of the chance that all these colours, which are in the upright order, are right."""
    logits, _ = model.forward(variant, Question.WRONG_CELLS, draft_of(colours))
    return verifier_nll(logits)
