"""Running expressions that may have come from anyone.

Kernels index their arrays without checking, so they must only meet values that are in bounds. `type_of` checks
what can be known from the expression alone: the types, and the ranges of literals. `CheckedBatch` checks the rest
around each call. Every result must be within the bounds of its type, so the next operation can rely on that.
Every argument must be one that its parameter allows, and a value for each object must have one for each of the
objects that it is used with. All of this follows from an operation's signature, so a new one needs no checks of its
own.
"""

import math
import time
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from dsl.grid import Grid
from dsl.inputs import InputError, brief
from dsl.kernels import compiled_count
from dsl.language.evaluation import Batch, Meter, Values
from dsl.language.expression import INPUT, Argument, Expression, Operation, text_of
from dsl.language.signature import Parameter
from dsl.language.types import FOR_EACH_OBJECT, LITERAL_TYPES, MAX_WORKING_SIDE, Type, bounds_test

# Higher limits let a program from a stranger waste more. These were set far above what the minds' programs need.
# Of 6,829 that they found on a third of `dev-study`, none took over 24,000 units or 1 MB on one grid.
MAX_WORK = 2_000_000
MAX_BYTES = 128 << 20
# Declared work is an average, and a grid can be made to cost a hundred times that. This catches only such cases.
MAX_CPU_SECONDS = 10
# Of an object's column in `Objects.table`, which is made only when it is first needed.
_BYTES_PER_OBJECT = 160


class DoesNotApplyError(ValueError):
    """An operation met, or made, a value that is out of bounds."""


@lru_cache(maxsize=1 << 12)
def type_of(expression: Expression) -> Type:
    """An `InputError` names the operation and the argument that is wrong."""
    if expression is INPUT:
        return Type.GRID
    operation, types = expression.operation, list(map(_argument_type, expression.arguments))
    try:
        parameters = operation.signature.parameters(len(types))
        for parameter, argument, kind in zip(parameters, expression.arguments, types, strict=True):
            _check_argument(parameter, argument, kind)
        return operation.signature.result(
            [kind for parameter, kind in zip(parameters, types, strict=True) if parameter.is_elementwise]
        )
    except InputError as error:
        raise InputError(f"{operation.name} {error}") from None


def _argument_type(argument: Argument) -> Type:
    return type_of(argument) if isinstance(argument, Expression) else LITERAL_TYPES[type(argument)]


def _check_argument(parameter: Parameter, argument: Argument, kind: Type) -> None:
    domain = parameter.domain
    if isinstance(argument, Expression):
        if kind not in domain.types:
            name = argument.operation.name
            raise InputError(f"takes {domain.description} as `{parameter.name}`, but {name} gives {kind.value}")
    elif kind not in domain.types or (domain.allows and not domain.allows(argument)):
        shown = brief(argument) if isinstance(argument, str) else text_of(argument)
        raise InputError(f"takes {domain.description} as `{parameter.name}`, not {shown}")
    elif not bounds_test(kind)(argument):
        bound = f"steps of up to {MAX_WORKING_SIDE} cells" if kind is Type.STEP else "numbers of up to 31 bits"
        raise InputError(f"takes {bound} as `{parameter.name}`, not {text_of(argument)}")


class Limits:
    """What one program has used, in all its loops. Unlike a `Meter`, it goes by each operation's own grids."""

    def __init__(self, cpu_seconds: float = math.inf) -> None:
        self.work, self.bytes = 0.0, 0
        self._cpu_seconds, self._is_timed, self._is_late = cpu_seconds, cpu_seconds < math.inf, False
        self._started, self._compiled = (time.thread_time(), compiled_count()) if self._is_timed else (0.0, 0)

    def spend(self, work: float, size: int = 0) -> None:
        self.work, self.bytes = self.work + work, self.bytes + size
        if self._is_timed and time.thread_time() - self._started > self._cpu_seconds:
            # Compiling a kernel on its first use is not the program's doing, so the clock starts again.
            self._is_late = compiled_count() == self._compiled
            self._started, self._compiled = time.thread_time(), compiled_count()
        self.check()

    def check(self) -> None:
        if self.work > MAX_WORK:
            raise InputError(f"the program needs more than {MAX_WORK:,} units of work")
        if self.bytes > MAX_BYTES:
            raise InputError(f"the program makes more than {MAX_BYTES >> 20} MB of values")
        if self._is_late:
            raise InputError(f"the program needs more than {self._cpu_seconds:g} seconds")


class CheckedBatch(Batch):
    """Gives what a `Batch` gives and spends the same of its meter, or raises a `ValueError`."""

    def __init__(self, inputs: Sequence[Grid], meter: Meter | None = None, limits: Limits | None = None) -> None:
        super().__init__(inputs, meter)
        self.limits = limits or Limits()

    def with_inputs(self, inputs: Sequence[Grid]) -> "CheckedBatch":
        return CheckedBatch(inputs, self.meter, self.limits)

    def compute(self, expression: Expression, first: int | None = None, function: object = None) -> Values | None:
        operation = expression.operation
        if operation.is_form:
            type_of(expression)
            self.limits.spend(operation.overhead * len(self.inputs))
            return super().compute(expression, first)
        return super().compute(expression, first, partial(_checked_call(expression), self.limits))


def checked(batch: Batch, inputs: Sequence[Grid]) -> Batch:
    """Like `batch.with_inputs`, but checked even if this batch is not."""
    return batch.with_inputs(inputs) if isinstance(batch, CheckedBatch) else CheckedBatch(inputs, batch.meter)


class _CheckedCall:
    """An expression's operation, with the checks that its arguments still need when they are known."""

    def __init__(self, expression: Expression) -> None:
        gives = type_of(expression)
        self._is_within_bounds, self._gives_objects = bounds_test(gives), gives is Type.OBJECTS
        self._operation: Operation = expression.operation
        parameters = self._operation.signature.parameters(len(expression.arguments))
        types = list(map(_argument_type, expression.arguments))
        self._tests = [
            (place, parameter.domain.allows)
            for place, (parameter, argument) in enumerate(zip(parameters, expression.arguments, strict=True))
            if parameter.domain.allows and isinstance(argument, Expression)
        ]
        self._for_each_object = [
            (place, types.index(Type.OBJECTS))
            for place, kind in enumerate(types)
            if kind in FOR_EACH_OBJECT and Type.OBJECTS in types
        ]

    def __call__(self, limits: Limits, *arguments: Any) -> Any:
        operation = self._operation
        for place, allows in self._tests:
            if not allows(arguments[place]):
                raise DoesNotApplyError(f"{operation.name} was given a value out of range")
        for place, objects in self._for_each_object:
            if len(arguments[place]) != arguments[objects].count:
                raise DoesNotApplyError(f"{operation.name} was given the values of other objects")
        try:
            result = operation.function(*arguments)
        except (IndexError, ArithmeticError) as error:
            raise DoesNotApplyError(f"{operation.name}: {error}") from error
        cells = getattr(getattr(arguments[0], "grid", arguments[0]), "size", 0)
        limits.spend(operation.overhead * len(arguments) + cells * operation.effort / 1000, self._size(result))
        if result is not None and not self._is_within_bounds(result):
            raise DoesNotApplyError(f"{operation.name} made a value out of bounds")
        return result

    def _size(self, result: Any) -> int:
        if result is not None and self._gives_objects:
            return int(result.labels.nbytes + result.count * _BYTES_PER_OBJECT)
        if type(result) is tuple:
            return sum(part.nbytes for part in result)
        return getattr(getattr(result, "table", result), "nbytes", 0)


_checked_call = lru_cache(maxsize=1 << 12)(_CheckedCall)
