"""What every mind does around its search: follow an agenda until it is sure or spent, and perhaps hire."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import import_module

from agents.minds.guidance.networks import Intuition
from agents.minds.guidance.prior import Guide
from agents.minds.search.agenda import Stage, hand_set_agenda, learned_agenda
from agents.minds.search.delegation import Delegation
from agents.minds.search.evidence import Features
from agents.minds.search.findings import Inquiry
from agents.minds.search.judging import appeal
from agents.minds.search.problem import Problem, Search
from agents.minds.search.views import main_views
from agents.minds.skills.library import EMPTY_LIBRARY
from agents.minds.skills.memory import Memory
from agents.solver import Job, Solution, Solver
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.skills.skill import Skill
from dsl.task import Puzzle

# A search needs this much work to get past its preparations.
_LEAST_WORK = 90_000


@dataclass
class Mind(Solver):
    """`trust` weighs the evidence. `finishers` are searches for what a near miss leaves undone.

    It hires the first of its `helpers` who has a seat, for `hire_share` of its work. With an `intuition`, it
    first tries only what surprises it by less than `tolerance`, and passes on a puzzle that it has less than
    `least_chance` of solving.
    """

    search: Search
    trust: Features
    finishers: tuple[Search, ...] = ()
    tolerance: float = math.inf
    helpers: tuple[str, ...] = ()
    hire_share: float = 0.0
    curiosity: float = 0.0
    least_chance: float = 0.0
    intuition: Intuition | None = None
    memory: Memory = field(default_factory=lambda: Memory(EMPTY_LIBRARY))

    def __post_init__(self) -> None:
        self.parameters = self.intuition.parameters if self.intuition else len(self.trust)

    def solve(self, job: Job) -> Solution:
        meter, helper = Meter(job.work), next((name for name in self.helpers if name in job.helpers), None)
        trust, skills = self._recall(job)
        inquiry = Inquiry(job.puzzle, trust, meter, Guide(self.intuition, skills=skills, curiosity=self.curiosity))
        stages = self._stages(Problem(job.puzzle.inputs, job.puzzle.outputs, meter), inquiry)
        subtask = None
        if helper:
            _pursue(inquiry, stages, meter, reserve=self.hire_share * job.work)
            if not inquiry.is_sure() and meter.left > 0:
                if helper in job.judges:
                    subtask = appeal(job.puzzle, inquiry.solution(), helper, int(meter.left))
                if inquiry.beginning and not subtask:
                    delegation = Delegation(job.puzzle, inquiry.beginning, inquiry.solution(), trust)
                    subtask = delegation.subtask(helper, int(meter.left))
        if not subtask:
            _pursue(inquiry, stages, meter)
        self.grids += meter.count.grids
        return replace(inquiry.solution(), subtask=subtask)

    def forget(self) -> None:
        self.memory = Memory(self.memory.first_library)

    def inquire(self, puzzle: Puzzle, meter: Meter) -> Inquiry:
        """Without help or skills."""
        inquiry = Inquiry(puzzle, self.trust, meter, Guide(self.intuition, curiosity=self.curiosity))
        _pursue(inquiry, self._stages(Problem(puzzle.inputs, puzzle.outputs, meter), inquiry), meter)
        return inquiry

    def _recall(self, job: Job) -> tuple[Features, tuple[Skill, ...]]:
        if job.lessons is None:
            return self.trust, self.memory.first_library.skills
        for lesson in job.lessons:
            self.memory.absorb(lesson)
        return self.memory.corrected(self.trust), self.memory.book.skills

    def _stages(self, problem: Problem, inquiry: Inquiry) -> Iterator[Stage]:
        if not self.intuition:
            yield from hand_set_agenda(problem, inquiry, self.search, self.finishers)
        elif not self.least_chance or self._chance(self.intuition, problem) >= self.least_chance:
            yield from learned_agenda(problem, inquiry, self.search, self.finishers, self.intuition, self.tolerance)

    @staticmethod
    def _chance(intuition: Intuition, problem: Problem) -> float:
        return intuition.promise(main_views(problem)[0].problem.sketch, "puzzle")


def hand_set_mind(name: str) -> Mind:
    mind: Mind = import_module(f"agents.minds.{name}.search").MIND
    return mind


def _pursue(inquiry: Inquiry, stages: Iterator[Stage], meter: Meter, reserve: float = 0.0) -> None:
    """Until only the reserve is left, or the mind is sure of every test input."""
    with suppress(OutOfWorkError):
        while meter.left > reserve and not inquiry.is_sure() and (stage := next(stages, None)):
            allowance = Meter(meter.left - reserve, meter.count).part(stage.share, _LEAST_WORK)
            inquiry.pursue(stage.search, stage.view, allowance, stage.tolerance)
