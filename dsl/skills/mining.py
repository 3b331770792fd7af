"""Finding the runs of stages that recur in solved tasks, but for their literals, and shorten them most."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from dsl.grid import Grid, same
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of, text_of
from dsl.language.programs import parse_program, run_program
from dsl.language.stages import followed_by, stages
from dsl.ops import forms
from dsl.skills.skill import MAX_SKILLS, PARAMETERS, Skill, Use

_MAX_STAGES = 3
_NAME_WORDS = 3
_CALL_COST = call(forms.skill, "", INPUT, INPUT).cost
_BLANK = "{}"
# These say how a program is put together, and not what it does.
_UNTELLING = {"input", "then", "stack", "where", "every", "equal", "no", "draw", "chosen", "inked", "objects"}


@dataclass(frozen=True, eq=False)
class Solved:
    program: Expression
    demonstrations: tuple[tuple[Grid, Grid], ...]

    def is_solved_by(self, program: Expression) -> bool:
        return all(same(run_program(program, before), after) for before, after in self.demonstrations)

    @cached_property
    def runs(self) -> tuple["_Run", ...]:
        count = len(stages(self.program))
        spans = (range(start, start + length) for start in range(count) for length in range(1, _MAX_STAGES + 1))
        return tuple(_Run(self, span) for span in spans if span.stop <= count)


class _Run:
    """Some stages in a row. Its `shape` is its text with a blank for each literal."""

    def __init__(self, solved: Solved, span: range) -> None:
        self.solved, self.span = solved, span
        self.steps = reduce(followed_by, stages(solved.program)[span.start : span.stop])
        self.shape = _shape(self.steps)
        self.literals = tuple(_literals(self.steps))

    def replays(self, skill: Skill, arguments: tuple[str, ...]) -> bool:
        """Whether its task is still solved with the skill, read back from its text, in its place."""
        parts = stages(self.solved.program)
        before = reduce(followed_by, parts[: self.span.start], INPUT)
        applied = call(forms.skill, skill.label(arguments), before, parse_program(skill.spelled_out(arguments)))
        return self.solved.is_solved_by(reduce(followed_by, parts[self.span.stop :], applied))


class _Pattern:
    """Runs of one shape, by task. Literals that differ become parameters, and those that differ alike share one."""

    def __init__(self, runs: dict[int, _Run]) -> None:
        self.runs = runs
        self._first = next(iter(runs.values()))
        self._columns = list(zip(*([value for value, _ in run.literals] for run in runs.values()), strict=True))
        self._varying = list(dict.fromkeys(column for column in self._columns if len(set(column)) > 1))
        savings = [
            run.steps.cost - _CALL_COST - sum(cost_of(column[place]) for column in self._varying)
            for place, run in enumerate(runs.values())
        ]
        is_kept = len(runs) > 1 and len(self._varying) <= len(PARAMETERS) and min(savings) > 0
        self.saving = sum(savings) if is_kept and self._first.shape.count("(") > 1 else 0.0

    def skill(self, taken: Counter[str]) -> Skill:
        words = [word for word in dict.fromkeys(_names(self._first.steps)) if word not in _UNTELLING]
        name = "_".join(words[:_NAME_WORDS]) or "rule"
        blanks = [
            f"${PARAMETERS[self._varying.index(column)]}" if column in self._varying else text_of(column[0])
            for column in self._columns
        ]
        taken[name] += 1
        return Skill(
            name if taken[name] == 1 else f"{name}_{taken[name]}",
            self._first.shape.format(*blanks),
            tuple(self._first.literals[self._columns.index(column)][1] for column in self._varying),
            tuple(
                Use(task, tuple(text_of(column[place]) for column in self._varying))
                for place, task in enumerate(self.runs)
            ),
        )


def mine(solved: Sequence[Solved], replayed: dict[tuple[object, ...], bool]) -> tuple[Skill, ...]:
    """Greedily, the greatest saving first. A stage goes into one skill at most.

    `replayed` remembers each replay, for a caller that mines the same tasks again.
    """
    by_shape: defaultdict[str, dict[int, _Run]] = defaultdict(dict)
    for task, each in enumerate(solved):
        for run in each.runs:
            by_shape[run.shape].setdefault(task, run)
    patterns = [_Pattern(runs) for runs in by_shape.values() if len(runs) > 1]
    skills, names = list[Skill](), Counter[str]()
    while len(skills) < MAX_SKILLS and (best := max(patterns, key=lambda each: each.saving, default=None)):
        if not best.saving:
            break
        patterns.remove(best)
        skill = best.skill(names)
        if all(_replays(best.runs[use.task], skill, use, replayed) for use in skill.uses):
            skills.append(skill)
            patterns = [rest for pattern in patterns if (rest := _apart_from(pattern, best))]
    return tuple(skills)


def _replays(run: _Run, skill: Skill, use: Use, replayed: dict[tuple[object, ...], bool]) -> bool:
    key = (run, skill.spelled_out(use.arguments))
    if key not in replayed:
        replayed[key] = run.replays(skill, use.arguments)
    return replayed[key]


def _apart_from(pattern: _Pattern, chosen: _Pattern) -> _Pattern | None:
    shared = pattern.runs.keys() & chosen.runs.keys()
    lost = {task for task in shared if set(pattern.runs[task].span) & set(chosen.runs[task].span)}
    if len(pattern.runs) - len(lost) < 2:
        return None
    return _Pattern({task: run for task, run in pattern.runs.items() if task not in lost}) if lost else pattern


def _shape(argument: Argument) -> str:
    if not isinstance(argument, Expression):
        return _BLANK
    inside = ", ".join(map(_shape, argument.arguments))
    return f"{argument.operation.name}({inside})" if inside else argument.operation.name


def _literals(expression: Expression) -> Iterator[tuple[Argument, str]]:
    """As they are written, each with its type."""
    takes = expression.operation.takes
    for place, argument in enumerate(expression.arguments):
        if isinstance(argument, Expression):
            yield from _literals(argument)
        else:
            yield argument, takes[min(place, len(takes) - 1)]


def _names(expression: Expression) -> Iterator[str]:
    """In the order in which they run."""
    for argument in expression.arguments:
        if isinstance(argument, Expression):
            yield from _names(argument)
    yield expression.operation.name
