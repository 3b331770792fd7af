"""`@mind`, by which a user's function becomes a mind, registered as the built-in ones are."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import defstruct

from agents.minds.base.kind import BuiltIn, MindKind
from agents.registry.table import SOCIETIES, is_built_in, register, unregister
from agents.solver import Candidate, Job, Solution, Solver
from agents.spec import check_name
from agents.upbringing import Share, Upbringing
from dsl.grid import Grid, fingerprint, parse_grid, same
from dsl.inputs import InputError, brief, inside
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.language.expression import Function
from dsl.plugins.declarations import Declaration, declare
from dsl.plugins.guard import FaultError, catching, sample_grids
from dsl.task import Puzzle

_FORM = "(demonstrations, grid, meter)"
_SETTING_TYPES = (bool, int, float, str)
_TAKEN_KEYS = (
    *Upbringing.__struct_fields__,
    "mind",
    "like",
    "plugins",
    "weights",
    "curriculum",
    "plain",
    "is_stateless",
)
# For each guess, so that a mind which guesses for ever still comes to the end of its budget. About its checks'
# time.
_GUESS_WORK = 50
_SAMPLE_WORK = 10_000


def mind(function: Function) -> Function:
    """Makes a mind of `function(demonstrations, grid, meter)`, which yields guesses for that test input.

    A guess is `(grid, confidence)` or `(grid, confidence, explanation)`, and the two surest are bid. The function
    counts its work with `meter.spend(units)`, which ends it when the budget is spent. Each further parameter has a
    default, and is a key of its upbringing.
    """
    declare(_MindDeclaration(function))
    return function


class _MindDeclaration(Declaration):
    noun = namespace = "mind"

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        with inside(f"the {self}"):
            check_name(self.name)
            if is_built_in(self.name) or self.name in SOCIETIES:
                raise InputError("a built-in mind, upbringing or society has that name; choose another")
            self._defaults = _settings_of(function)
        fields = [("share", Share, 1), *((key, type(value), value) for key, value in self._defaults.items())]
        schema: Any = defstruct(self.name, fields, bases=(Upbringing,), frozen=True, kw_only=True, tag=self.name)
        self._kind = MindKind(schema, self._build, built_in=(BuiltIn(self.name, None),), searches=True)

    def try_out(self) -> None:
        *shown, asked = sample_grids()[:3]
        puzzle = Puzzle(tuple((grid, grid[:, ::-1]) for grid in shown), (asked,))
        try:
            _FunctionSolver(self, self._defaults).candidates(puzzle, asked, Meter(_SAMPLE_WORK))
        except FaultError as fault:
            raise InputError(f"the {self}, on a sample puzzle, {fault}{fault.detail}") from None

    def add(self, origin: str) -> None:
        register(self._kind)

    def remove(self) -> None:
        unregister(self._kind)

    def _build(self, upbringing: Upbringing, *_: object) -> Solver:
        return _FunctionSolver(self, {key: getattr(upbringing, key) for key in self._defaults})


def _settings_of(function: Callable[..., Any]) -> dict[str, Any]:
    signature = inspect.signature(function)
    try:
        given = signature.bind(None, None, None).arguments
    except TypeError:
        raise InputError(f"it must take {_FORM}, and any other parameter needs a default") from None
    settings = {key: each.default for key, each in signature.parameters.items() if key not in given}
    for key, default in settings.items():
        if type(default) not in _SETTING_TYPES:
            raise InputError(f"the default of {key} must be a number, a text, True or False")
        if key in _TAKEN_KEYS:
            raise InputError(f"upbringings have a key {key} already; give that parameter another name")
    return settings


class _FunctionSolver(Solver):
    def __init__(self, declaration: Declaration, settings: dict[str, Any]) -> None:
        self._declaration, self._settings = declaration, settings

    def solve(self, job: Job) -> Solution:
        """Each test input gets an equal share of the work that is left."""
        meter, tests, found, trouble = Meter(job.work), job.puzzle.test_inputs, [], ""
        for done, grid in enumerate(tests):
            try:
                found.append(self.candidates(job.puzzle, grid, meter.part(1 / (len(tests) - done))))
            except FaultError as fault:
                found.append(())
                trouble = f"the {self._declaration} of {Path(self._declaration.file).name} {fault}{fault.detail}"
        return Solution(tuple(found), trouble, work=round(meter.count.work))

    def candidates(self, puzzle: Puzzle, grid: Grid, meter: Meter) -> tuple[Candidate, ...]:
        """It works on copies, which no other mind of an ensemble sees."""
        pairs, own = [(before.copy(), after.copy()) for before, after in puzzle.demonstrations], grid.copy()
        given, surest = [own, *(each for pair in pairs for each in pair)], dict[bytes, Candidate]()
        for guess in self._guesses(pairs, own, meter):
            candidate = self._candidate(guess)
            if candidate.confidence > getattr(surest.get(key := fingerprint(candidate.grid)), "confidence", 0):
                surest[key] = candidate
        if not all(map(same, given, [grid, *(each for pair in puzzle.demonstrations for each in pair)])):
            raise FaultError("changed a grid that it was given, where it should work on grid.copy()")
        return tuple(sorted(surest.values(), key=lambda each: -each.confidence)[:2])

    def _guesses(self, pairs: list[tuple[Grid, Grid]], grid: Grid, meter: Meter) -> Iterator[object]:
        with catching(self._declaration.file), suppress(OutOfWorkError):
            guesses = self._declaration.function(pairs, grid, meter, **self._settings)
            for guess in () if guesses is None else guesses:
                yield guess
                meter.spend(_GUESS_WORK)

    def _candidate(self, guess: object) -> Candidate:
        match guess:
            case [rows, int() | float() | np.floating() as confidence, *rest] if 0 <= confidence <= 1 >= len(rest):
                try:
                    explanation = str(rest[0]) if rest else self._declaration.name
                    return Candidate(parse_grid(rows), float(confidence), explanation)
                except InputError as error:
                    raise FaultError("guessed something that is not a grid", str(error)) from None
        raise FaultError("gave a guess that is not (grid, confidence from 0 to 1)", brief(guess))
