"""Finding the skills that shorten solved tasks most.

A fragment is a few stages in a row of one task's program. Fragments that are the same but for their literals make a
pattern, whose differing literals become its parameters: this is anti-unification. A pattern saves the description
length of its fragments, less that of calling it. The one that saves most becomes a skill if every one of its tasks
is still solved with it. Fragments that overlap it are then dropped from the other patterns, and the next is chosen.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from dsl.grid import Grid, same
from dsl.inputs import InputError
from dsl.language.expression import INPUT, Argument, Expression, call, cost_of, text_of
from dsl.ops import forms
from dsl.programs.running import run_program
from dsl.programs.stages import followed_by, stages
from dsl.skills.parsing import usable_steps
from dsl.skills.skill import MAX_SKILLS, PARAMETERS, Skill, Use

# Longer fragments save more where they recur, and recur less often. Chosen by hand, not measured.
_MAX_STAGES = 3
_NAME_WORDS = 3
_CALL_COST = call(forms.skill, "", INPUT, INPUT).cost
_BLANK = "{}"
# These say how a program is put together, and not what it does.
_STRUCTURAL = {"input", "then", "stack", "where", "every", "equal", "no", "draw", "chosen", "inked", "objects"}


@dataclass(frozen=True, eq=False)
class Solved:
    program: Expression
    demonstrations: tuple[tuple[Grid, Grid], ...]

    def is_solved_by(self, program: Expression) -> bool:
        """A program that goes beyond the limits on work solves nothing."""
        try:
            return all(same(run_program(program, before), after) for before, after in self.demonstrations)
        except InputError:
            return False

    @cached_property
    def fragments(self) -> tuple["_Fragment", ...]:
        count = len(stages(self.program))
        spans = (range(start, start + length) for start in range(count) for length in range(1, _MAX_STAGES + 1))
        return tuple(_Fragment(self, span) for span in spans if span.stop <= count)


class _Fragment:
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
        if (steps := usable_steps(skill, arguments)) is None:
            return False
        applied = call(forms.skill, skill.label(arguments), before, steps)
        return self.solved.is_solved_by(reduce(followed_by, parts[self.span.stop :], applied))


class _Pattern:
    """Fragments of one shape, by task. Differing literals are parameters, and those that differ alike share one."""

    def __init__(self, fragments: dict[int, _Fragment]) -> None:
        self.fragments = fragments
        self._first = next(iter(fragments.values()))
        self._columns = list(
            zip(*([value for value, _ in fragment.literals] for fragment in fragments.values()), strict=True)
        )
        self._varying = list(dict.fromkeys(column for column in self._columns if len(set(column)) > 1))
        savings = [
            fragment.steps.cost - _CALL_COST - sum(cost_of(column[place]) for column in self._varying)
            for place, fragment in enumerate(fragments.values())
        ]
        is_kept = len(fragments) > 1 and len(self._varying) <= len(PARAMETERS) and min(savings) > 0
        self.saving = sum(savings) if is_kept and self._first.shape.count("(") > 1 else 0.0

    def skill(self, taken: Counter[str]) -> Skill:
        words = [word for word in dict.fromkeys(_names(self._first.steps)) if word not in _STRUCTURAL]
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
                for place, task in enumerate(self.fragments)
            ),
        )


def mine(solved: Sequence[Solved], replayed: dict[tuple[object, ...], bool]) -> tuple[Skill, ...]:
    """Greedily, the greatest saving first. A stage goes into one skill at most.

    `replayed` remembers each replay, for a caller that mines the same tasks again.
    """
    by_shape: defaultdict[str, dict[int, _Fragment]] = defaultdict(dict)
    for task, each in enumerate(solved):
        for fragment in each.fragments:
            by_shape[fragment.shape].setdefault(task, fragment)
    patterns = [_Pattern(fragments) for fragments in by_shape.values() if len(fragments) > 1]
    skills, names = list[Skill](), Counter[str]()
    while len(skills) < MAX_SKILLS and (best := max(patterns, key=lambda each: each.saving, default=None)):
        if not best.saving:
            break
        patterns.remove(best)
        skill = best.skill(names)
        if all(_replays(best.fragments[use.task], skill, use, replayed) for use in skill.uses):
            skills.append(skill)
            patterns = [rest for pattern in patterns if (rest := _apart_from(pattern, best))]
    return tuple(skills)


def _replays(fragment: _Fragment, skill: Skill, use: Use, replayed: dict[tuple[object, ...], bool]) -> bool:
    key = (fragment, skill.spelled_out(use.arguments))
    if key not in replayed:
        replayed[key] = fragment.replays(skill, use.arguments)
    return replayed[key]


def _apart_from(pattern: _Pattern, chosen: _Pattern) -> _Pattern | None:
    shared = pattern.fragments.keys() & chosen.fragments.keys()
    lost = {task for task in shared if set(pattern.fragments[task].span) & set(chosen.fragments[task].span)}
    if len(pattern.fragments) - len(lost) < 2:
        return None
    return (
        _Pattern({task: fragment for task, fragment in pattern.fragments.items() if task not in lost})
        if lost
        else pattern
    )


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
