"""Test-time training: pupil after pupil learns the puzzle, each first without one of its demonstrations."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from agents.core.adapted_model import Pupil
from agents.core.augmented import Sheets, lay_out
from agents.core.canvases import Stage, stages
from agents.core.meta_weights import Endowment
from agents.upbringing import Methods
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.language.values import TURNS
from dsl.task import Puzzle

_STEPS = 80
_TURNED_STEPS = 160
_LONGER = 1.5
_MOST_STEPS = 1000
_LEAST_STEPS = 12
_SECOND_SHARE, _SETTLING_SHARE = 0.5, 0.2
_FIT_NATS = 1.0
_MAX_TURNED_CELLS = 7000
_MAX_SITTINGS = 64
_SURE_SITTINGS = 3


@dataclass(frozen=True)
class Sitting:
    """`surprise` is the pupil's loss on the demonstration that it had not seen, and `misfit` its last loss."""

    pupil: Pupil
    surprise: float
    foretold: bool
    misfit: float

    @property
    def merit(self) -> float:
        return 1 / (1 + self.surprise + self.misfit)


@dataclass
class _Course:
    """A stage, upright or in every turn. `record` has each sitting's merit, and whether it foretold."""

    stage: Stage
    turns: Sequence[int]
    steps: float
    sheets: Sheets | None = None
    work: float = 0.0
    record: list[tuple[float, bool]] = field(default_factory=list)

    @property
    def claim(self) -> float:
        """Each is tried once. After that, the work goes to each in proportion to its merit."""
        return float(np.mean([merit for merit, _ in self.record])) / self.work if self.record else np.inf


@dataclass(frozen=True)
class Tutor:
    endowment: Endowment
    methods: Methods

    def sittings(self, puzzle: Puzzle, meter: Meter, unseen: int = 0) -> Iterator[Sitting]:
        """Until the work is spent, or several in a row have foretold. The first `unseen` pairs are never taught."""
        rng = np.random.default_rng(0)
        with suppress(OutOfWorkError):
            courses = list(_courses(list(stages(puzzle, meter))))
            for _ in range(_MAX_SITTINGS if self.methods.test_time_training else len(courses)):
                if not courses:
                    return
                course, began = max(courses, key=lambda each: each.claim), meter.count.work
                course.sheets = course.sheets or lay_out(course.stage, course.turns, self.endowment.prices, meter)
                # A sitting is planned to fit the work that is left, and is not lost if it runs a little over.
                pupil = Pupil(self.endowment, course.sheets, rng, Meter(count=meter.count), self.methods.facts)
                steps = min(course.steps, meter.left / pupil.work_per_step / (1 + _SECOND_SHARE + _SETTLING_SHARE))
                if steps < _LEAST_STEPS:
                    courses.remove(course)
                    continue
                examples = list(range(unseen, course.sheets.demonstrations))
                yield (sitting := self._sit(pupil, examples, examples[~len(course.record) % len(examples)], steps))
                course.record.append((sitting.merit, sitting.foretold))
                course.work += meter.count.work - began
                course.steps = min(_MOST_STEPS, course.steps * (_LONGER if sitting.misfit > _FIT_NATS else 1))
                if [foretold for _, foretold in course.record[-_SURE_SITTINGS:]] == [True] * _SURE_SITTINGS:
                    return

    def _sit(self, pupil: Pupil, examples: list[int], held_out: int, steps: float) -> Sitting:
        methods, others = self.methods, [example for example in examples if example != held_out]
        exercises = {"predict" if methods.soft_masking or methods.depth_first else "draw": 1.0}
        exercises |= {"verify": 0.1, "choose": 0.05} if methods.verifier else {}
        steps *= methods.test_time_training
        if others:
            pupil.train(others, int(steps), exercises)
        surprise, foretold = pupil.marks(held_out)
        pupil.train(examples, int(steps * (_SECOND_SHARE if others else 1)), exercises)
        pupil.train(examples, int(steps * _SETTLING_SHARE), exercises, settles=True)
        return Sitting(pupil, surprise, foretold, sum(pupil.marks(example, views=1)[0] for example in examples))


def _courses(found: Sequence[Stage]) -> Iterator[_Course]:
    for stage in found:
        yield _Course(stage, TURNS[:1], _STEPS)
        # A view that turns each example to face one way would be undone by more turns.
        if stage.view.kind != "turn" and sum(grid.size for grid in stage.canvases) <= _MAX_TURNED_CELLS:
            yield _Course(stage, TURNS, _TURNED_STEPS)
