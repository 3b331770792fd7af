"""arc-society from Python. docs/python.md shows these names in use; no other name is public."""

from broker.counterfactual import Counterfactual
from broker.journal import BadEventError
from broker.replay import Replay
from broker.summary import AgentSummary, Summary
from broker.verify import Verification
from chain.ledger import ChainError
from dsl.inputs import InputError, InputWarning
from dsl.task import Task
from society.api import RunAbortedError, compare, load_tasks, replay, resume, run, run_program, score
from society.exports import export
from society.launcher import Run
from society.network import Near
from society.scoring import Comparison, Score
from society.sweeps.sweeping import Sweep, sweep
from society.sweeps.table import SweepRow

__all__ = [
    "AgentSummary",
    "BadEventError",
    "ChainError",
    "Comparison",
    "Counterfactual",
    "InputError",
    "InputWarning",
    "Near",
    "Replay",
    "Run",
    "RunAbortedError",
    "Score",
    "Summary",
    "Sweep",
    "SweepRow",
    "Task",
    "Verification",
    "compare",
    "export",
    "load_tasks",
    "replay",
    "resume",
    "run",
    "run_program",
    "score",
    "sweep",
]
