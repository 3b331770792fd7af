"""`python -m society.dashboard.steps` turns programs into pictures of their steps, a JSON line for each.

It is a process apart, so that the server answers at once and loads no compiler until steps are asked for.
"""

import json
import re
import sys
from contextlib import suppress
from itertools import accumulate

import numpy as np

from dsl.grid import Grid, parse_grid
from dsl.kernels import prepare_all
from dsl.language.checking import MAX_CPU_SECONDS, CheckedBatch, Limits
from dsl.language.evaluation import Batch
from dsl.language.expression import INPUT, Argument, Expression, text_of
from dsl.ops.forms import skill, then, until_stable
from dsl.paper import operations as paper
from dsl.programs.parsing import UnknownOperationError, parse_program

_PAPER_PROGRAM = re.compile(rf"(?:(?:{'|'.join(paper.BY_NAME)})\()+input\)+")

Steps = list[tuple[str, Grid]]


def steps_of(program: str, grid: Grid) -> Steps:
    """Each grid or layer on the way, under its part of the program. `#2` there stands for the second."""
    if _PAPER_PROGRAM.fullmatch(program):
        names = program.split("(")[-2::-1]
        grids = list(accumulate(names, lambda made, name: paper.BY_NAME[name].apply(made), initial=grid))  # type: ignore[arg-type,return-value]
        return [(f"{name}({f'#{at}' if at else 'input'})", grids[at + 1]) for at, name in enumerate(names)]
    steps: Steps = []
    _Scope(steps, CheckedBatch([grid], limits=Limits(MAX_CPU_SECONDS)), "input").show(parse_program(program))
    return steps


class _Scope:
    """The part of a program in which `input` means one grid."""

    def __init__(self, steps: Steps, batch: Batch, name: str) -> None:
        self._steps = steps
        self._batch = batch
        self._names: dict[Argument, str] = {INPUT: name}

    def show(self, part: Expression) -> str:
        """Returns its name."""
        if part in self._names:
            return self._names[part]
        function, inner = part.operation.function, [each for each in part.arguments if isinstance(each, Expression)]
        if function is then:
            first = self.show(inner[0])
            rest = self._batch.with_inputs([self._value(inner[0])])
            self._names[part] = _Scope(self._steps, rest, first).show(inner[1])
            return self._names[part]
        if function in (skill, until_stable):
            self.show(inner[0])
        elif not part.operation.is_form:
            for each in inner:
                if each.operation.gives in ("Grid", "Layer", "Values"):
                    self.show(each)
        self._steps.append((self._text(part), self._value(part)))
        self._names[part] = f"#{len(self._steps)}"
        return self._names[part]

    def _value(self, part: Expression) -> Grid:
        [value] = self._batch.values(part) or ()
        return np.asarray(value, np.uint8)

    def _text(self, part: Argument) -> str:
        if part in self._names:
            return self._names[part]
        if not isinstance(part, Expression):
            return text_of(part)
        arguments = part.arguments[:2] if part.operation.function is skill else part.arguments
        return f"{part.operation.name}({', '.join(map(self._text, arguments))})"


def _serve() -> None:
    for line in sys.stdin:
        program, rows = json.loads(line)
        if not _PAPER_PROGRAM.fullmatch(program):
            prepare_all()
        print(json.dumps(_shown(program, rows)), flush=True)


def _shown(program: str, rows: object) -> list[dict[str, object]]:
    """This process loads no plug-in. In place of the steps, it names an operation that it lacks."""
    with suppress(Exception):
        try:
            return [{"text": text, "grid": made.tolist()} for text, made in steps_of(program, parse_grid(rows))]
        except UnknownOperationError as error:
            return [{"unknown": error.name}]
    return []


if __name__ == "__main__":
    _serve()
