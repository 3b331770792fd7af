"""What every mind does around its search: follow an agenda until it is sure or spent, and perhaps hire."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from agents.minds.base.added_search import added_search
from agents.minds.base.effort import SearchEffort
from agents.minds.base.paused import DroppableEffort
from agents.minds.guidance.networks import GuidanceNetworks
from agents.minds.guidance.prior import Guide
from agents.minds.search.agenda import Agenda, Searches
from agents.minds.search.delegation import Delegation
from agents.minds.search.evidence import EvidenceWeights
from agents.minds.search.findings import Findings
from agents.minds.search.judging import judging_subtask
from agents.minds.search.problem import Problem
from agents.minds.search.step import SearchStep
from agents.minds.search.views import View, main_views
from agents.minds.skills.library import EMPTY_LIBRARY
from agents.minds.skills.memory import Memory
from agents.solver import Effort, Job, Solution, Solver
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.language.expression import ADDED, ADDED_OPERATIONS
from dsl.skills.skill import Skill
from dsl.task import Puzzle


@dataclass
class Mind(Solver):
    """Searches, made into a solver. `trust` weighs the evidence.

    It hires the first of its `helpers` who has a seat, for `hire_share` of its work. With `networks`, it
    first tries only what surprises it by less than `tolerance`, and passes on a puzzle that it has less than
    `least_chance` of solving.
    """

    searches: Searches
    trust: EvidenceWeights
    tolerance: float = math.inf
    helpers: tuple[str, ...] = ()
    hire_share: float = 0.0
    curiosity: float = 0.0
    least_chance: float = 0.0
    uses_prior: bool = True
    vocabulary: tuple[str, ...] = ()
    networks: GuidanceNetworks | None = None
    memory: Memory = field(default_factory=lambda: Memory(EMPTY_LIBRARY))

    def __post_init__(self) -> None:
        self.parameters = self.networks.parameters if self.networks else len(self.trust)
        self._paused: list[DroppableEffort] = []

    def solve(self, job: Job) -> Solution:
        meter, helper = Meter(job.work), next((name for name in self.helpers if name in job.helpers), None)
        agenda, steps = self._start(job.puzzle, meter, *self._recall(job))
        findings, subtask = agenda.findings, None
        if helper:
            _follow_agenda(findings, steps, meter, reserve=self.hire_share * job.work)
            if not findings.is_sure() and meter.left > 0:
                if helper in job.judges:
                    subtask = judging_subtask(job.puzzle, findings.solution(), helper, int(meter.left))
                if findings.partial_solution and not subtask:
                    delegation = Delegation(
                        job.puzzle, findings.partial_solution, findings.solution(), findings.trust
                    )
                    subtask = delegation.subtask(helper, int(meter.left))
        if not subtask:
            _follow_agenda(findings, steps, meter)
        self.grids += meter.count.grids
        return replace(findings.bid(), subtask=subtask)

    def begin(self, job: Job) -> Effort:
        return DroppableEffort(partial(self._begin, job, *self._recall(job)), self._paused)

    def _begin(self, job: Job, trust: EvidenceWeights, skills: tuple[Skill, ...]) -> Effort:
        meter = Meter(job.work)
        agenda, steps = self._start(job.puzzle, meter, trust, skills)

        def search() -> None:
            try:
                _follow_agenda(agenda.findings, steps, meter)
            finally:
                self.grids += meter.count.grids

        return SearchEffort(search, agenda, meter.count)

    def forget(self) -> None:
        self.memory = Memory(self.memory.first_library)

    def study(self, puzzle: Puzzle, meter: Meter) -> Findings:
        """Without help or skills. Once it is sure it goes on with the basic steps, to see what each would find."""
        agenda, steps = self._start(puzzle, meter, self.trust, ())
        _follow_agenda(agenda.findings, steps, meter)
        with suppress(OutOfWorkError):
            while meter.left > 0 and (step := next(steps, None)) and step.is_basic:
                agenda.findings.run(step, Meter(min(step.work, meter.left), meter.count))
        return agenda.findings

    def _start(
        self, puzzle: Puzzle, meter: Meter, trust: EvidenceWeights, skills: tuple[Skill, ...]
    ) -> tuple[Agenda, Iterator[SearchStep]]:
        networks, tolerance = (self.networks, self.tolerance) if self.uses_prior else (None, math.inf)
        guide = Guide(networks, skills=skills, curiosity=self.curiosity, vocabulary=self.vocabulary)
        findings = Findings(puzzle, trust, meter, guide)
        agenda = Agenda(findings, self.searches, self.networks, tolerance)
        return agenda, self._steps(Problem(puzzle.inputs, puzzle.outputs, meter), agenda)

    def _recall(self, job: Job) -> tuple[EvidenceWeights, tuple[Skill, ...]]:
        if job.lessons is None:
            return self.trust, self.memory.first_library.skills
        for lesson in job.lessons:
            self.memory.absorb(lesson)
        return self.memory.corrected(self.trust), self.memory.book.skills

    def _steps(self, problem: Problem, agenda: Agenda) -> Iterator[SearchStep]:
        if any(operation.family == ADDED_OPERATIONS for operation in ADDED):
            yield SearchStep(added_search, View(problem), math.inf)
        # The networks' estimate knows nothing of what a plug-in puts within reach.
        may_pass = self.least_chance and not ADDED
        if not (self.networks and may_pass and self._chance(self.networks, problem) < self.least_chance):
            yield from agenda.steps(problem)

    @staticmethod
    def _chance(networks: GuidanceNetworks, problem: Problem) -> float:
        return networks.promise(main_views(problem)[0].problem.sketch, "puzzle")


def _follow_agenda(findings: Findings, steps: Iterator[SearchStep], meter: Meter, reserve: float = 0.0) -> None:
    """Until only the reserve is left, or the mind is sure of every test input."""
    with suppress(OutOfWorkError):
        while meter.left > reserve and not findings.is_sure() and (step := next(steps, None)):
            findings.run(step, Meter(min(step.work, meter.left - reserve), meter.count))
