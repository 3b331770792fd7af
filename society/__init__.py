"""arc-society from Python. docs/python.md shows these names in use; no other name is public."""

from broker.journal.replay import Replay
from broker.journal.store import BadEventError
from broker.journal.verify import Verification
from broker.reports.counterfactual import Counterfactual
from broker.reports.summary import AgentSummary, Summary
from chain.ledger import ChainError
from dsl.inputs import InputError, InputWarning
from dsl.task import Task
from society.api import compare, load_tasks, replay, resume, run, run_program, score
from society.exports.files import export
from society.near.settings import Near
from society.results.scoring import Comparison, Score
from society.runs.launcher import Run, RunAbortedError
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
