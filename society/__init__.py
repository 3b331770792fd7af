"""arc-society from Python. docs/python.md shows these names in use; no other name is public.

The commands (`cli`, `commands`) and the functions here (`api`) both make `runs`, and read their `results`. Each
name is imported when it is first used, so that a command or an agent's process loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from society.shadowing import check_packages

check_packages()

_EXPORTS = {
    "agents.registry.plugin_minds": ("mind",),
    "broker.journal.replay": ("Replay",),
    "broker.journal.store": ("BadEventError",),
    "broker.journal.verify": ("Verification",),
    "broker.reports.counterfactual": ("Counterfactual",),
    "broker.reports.summary": ("AgentSummary", "Summary"),
    "chain.ledger": ("ChainError",),
    "chain.rules.base": ("Contest", "Entry"),
    "chain.rules.evidence": ("EvidenceRules",),
    "chain.rules.paper": ("PaperRules",),
    "dsl.grid": ("Grid",),
    "dsl.inputs": ("InputError", "InputWarning"),
    "dsl.language.values": ("Colour", "Direction"),
    "dsl.plugins.operations": ("fact", "operation"),
    "dsl.task": ("Task",),
    "protocols.outcomes": ("Payment",),
    "society.api": ("compare", "evolve", "load_tasks", "replay", "resume", "run", "run_program", "score"),
    "society.exports.files": ("export",),
    "society.near.settings": ("Near",),
    "society.results.scoring": ("Comparison", "Score"),
    "society.runs.launcher": ("Run", "RunAbortedError"),
    "society.solving.in_process": ("Attempt", "solve"),
    "society.sweeps.sweeping": ("Sweep", "sweep"),
    "society.sweeps.table": ("SweepAgentRow", "SweepRow"),
}
__all__ = sorted(name for names in _EXPORTS.values() for name in names)

if TYPE_CHECKING:
    from agents.registry.plugin_minds import mind as mind
    from broker.journal.replay import Replay as Replay
    from broker.journal.store import BadEventError as BadEventError
    from broker.journal.verify import Verification as Verification
    from broker.reports.counterfactual import Counterfactual as Counterfactual
    from broker.reports.summary import AgentSummary as AgentSummary
    from broker.reports.summary import Summary as Summary
    from chain.ledger import ChainError as ChainError
    from chain.rules.base import Contest as Contest
    from chain.rules.base import Entry as Entry
    from chain.rules.evidence import EvidenceRules as EvidenceRules
    from chain.rules.paper import PaperRules as PaperRules
    from dsl.grid import Grid as Grid
    from dsl.inputs import InputError as InputError
    from dsl.inputs import InputWarning as InputWarning
    from dsl.language.values import Colour as Colour
    from dsl.language.values import Direction as Direction
    from dsl.plugins.operations import fact as fact
    from dsl.plugins.operations import operation as operation
    from dsl.task import Task as Task
    from protocols.outcomes import Payment as Payment
    from society.api import compare as compare
    from society.api import evolve as evolve
    from society.api import load_tasks as load_tasks
    from society.api import replay as replay
    from society.api import resume as resume
    from society.api import run as run
    from society.api import run_program as run_program
    from society.api import score as score
    from society.exports.files import export as export
    from society.near.settings import Near as Near
    from society.results.scoring import Comparison as Comparison
    from society.results.scoring import Score as Score
    from society.runs.launcher import Run as Run
    from society.runs.launcher import RunAbortedError as RunAbortedError
    from society.solving.in_process import Attempt as Attempt
    from society.solving.in_process import solve as solve
    from society.sweeps.sweeping import Sweep as Sweep
    from society.sweeps.sweeping import sweep as sweep
    from society.sweeps.table import SweepAgentRow as SweepAgentRow
    from society.sweeps.table import SweepRow as SweepRow
else:

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(module), name))
        raise AttributeError(f"module 'society' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
