"""arc-society from Python. docs/python.md shows these names in use; no other name is public."""

from broker.counterfactual import Counterfactual
from broker.journal import BadEventError
from broker.replay import Replay
from broker.summary import AgentSummary, Summary
from broker.verify import Verification
from dsl.inputs import InputError
from society.api import RunAbortedError, compare, replay, run, run_program, score
from society.launcher import Run
from society.scoring import Comparison, Score

__all__ = [
    "AgentSummary",
    "BadEventError",
    "Comparison",
    "Counterfactual",
    "InputError",
    "Replay",
    "Run",
    "RunAbortedError",
    "Score",
    "Summary",
    "Verification",
    "compare",
    "replay",
    "run",
    "run_program",
    "score",
]
