"""What every mind does around its search: look through views, go on from near misses, and perhaps hire."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agents.library import EMPTY_LIBRARY
from agents.minds.delegation import Delegation
from agents.minds.evidence import Evidence, Features
from agents.minds.inquiry import Inquiry
from agents.minds.memory import Memory
from agents.minds.problem import Problem, Search
from agents.minds.views import View, further_views, main_views
from agents.solver import Job, Solution, Solver
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.skills.skill import Skill
from dsl.task import Puzzle

_MAIN_SHARE = 0.65
_FURTHER_SHARE = 0.2
# A search needs this much work to get past its preparations.
_LEAST_WORK = 90_000
_SECOND_PASSES = 30

_Stages = Iterator[tuple[Search, View, float]]


@dataclass
class Mind(Solver):
    """`trust` weighs the evidence. `finishers` are searches for what a near miss leaves undone.

    It hires the first of its `helpers` who has a seat, for `hire_share` of its work.
    """

    search: Search
    trust: Features
    finishers: tuple[Search, ...] = ()
    helpers: tuple[str, ...] = ()
    hire_share: float = 0.0
    memory: Memory = field(default_factory=lambda: Memory(EMPTY_LIBRARY))

    def __post_init__(self) -> None:
        self.parameters = len(self.trust)

    def solve(self, job: Job) -> Solution:
        meter, helper = Meter(job.work), next((name for name in self.helpers if name in job.helpers), None)
        trust, skills = self._recall(job)
        inquiry = Inquiry(job.puzzle, trust, meter, skills)
        stages = self._stages(Problem(job.puzzle.inputs, job.puzzle.outputs, meter), inquiry)
        subtask = None
        if helper:
            _pursue(inquiry, stages, meter, reserve=self.hire_share * job.work)
            if inquiry.beginning and not inquiry.is_sure() and meter.left > 0:
                delegation = Delegation(job.puzzle, inquiry.beginning, inquiry.solution(), trust)
                subtask = delegation.subtask(helper, int(meter.left))
        if not subtask:
            _pursue(inquiry, stages, meter)
        self.grids += meter.count.grids
        return replace(inquiry.solution(), subtask=subtask)

    def gather(self, puzzle: Puzzle, meter: Meter) -> list[list[Evidence]]:
        """For each test input, without help."""
        inquiry = Inquiry(puzzle, self.trust, meter)
        _pursue(inquiry, self._stages(Problem(puzzle.inputs, puzzle.outputs, meter), inquiry), meter)
        return inquiry.gathered

    def _recall(self, job: Job) -> tuple[Features, tuple[Skill, ...]]:
        if job.lessons is None:
            return self.trust, self.memory.first_skills
        for lesson in job.lessons:
            self.memory.absorb(lesson)
        return self.memory.corrected(self.trust), self.memory.book.skills

    def _stages(self, problem: Problem, inquiry: Inquiry) -> _Stages:
        main = main_views(problem)
        base = next(view for view in main if view.problem.batch.cells == problem.batch.cells)
        yield from ((self.search, view, _MAIN_SHARE) for view in main[: main.index(base) + 1])
        further = [*main[main.index(base) + 1 :], *further_views(base)]
        for turn in range(max(len(further), _SECOND_PASSES)):
            yield from ((self.search, view, _FURTHER_SHARE) for view in further[turn : turn + 1])
            if turn < _SECOND_PASSES and (rest := inquiry.best_near_miss()):
                yield from ((search, rest, _FURTHER_SHARE) for search in self.finishers)


def _pursue(inquiry: Inquiry, stages: _Stages, meter: Meter, reserve: float = 0.0) -> None:
    """Until only the reserve is left, or the mind is sure of every test input."""
    with suppress(OutOfWorkError):
        while meter.left > reserve and not inquiry.is_sure() and (stage := next(stages, None)):
            search, view, share = stage
            inquiry.pursue(search, view, Meter(meter.left - reserve, meter.count).part(share, _LEAST_WORK))
