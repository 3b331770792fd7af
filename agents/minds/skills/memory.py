"""What a mind carries from task to task under `--learn`: skills, and how far off its confidence has been."""

import math

from agents.minds.search.evidence import EvidenceWeights
from agents.minds.skills.book import SkillBook
from agents.minds.skills.library import Library, SolvedTask
from agents.packing import packed_puzzle
from agents.solver import Lesson
from dsl.grid import same

# The numbers below were set by hand, and no measurement of any one of them is on record.

# How far one task's error moves the log-odds of later bids, and how far all may. Faster adapts sooner, and is
# noisier.
_RATE = 0.1
_MAX_SHIFT = 2.0


class Memory:
    def __init__(self, library: Library) -> None:
        self.book = SkillBook(library)
        self.first_library = library
        self._shift = 0.0

    def absorb(self, lesson: Lesson) -> None:
        """Without an answer, its first candidate is taken for right, and its confidence stays as it was."""
        demonstrations = packed_puzzle(lesson.puzzle).demonstrations
        for candidates, answer in zip(lesson.solution.candidates, lesson.answers, strict=True):
            right = candidates[:1] if answer is None else [each for each in candidates if same(each.grid, answer)]
            for candidate in right:
                self.book.add(SolvedTask("", candidate.program, demonstrations))
            if answer is not None:
                error = len(right) - sum(candidate.confidence for candidate in candidates)
                shift = self._shift + _RATE * error
                self._shift = math.copysign(min(abs(shift), _MAX_SHIFT), shift)

    def corrected(self, trust: EvidenceWeights) -> EvidenceWeights:
        return trust._replace(base=trust.base + self._shift)
