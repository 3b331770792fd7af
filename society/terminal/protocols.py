"""A protocol's result."""

from rich.console import Group, RenderableType
from rich.table import Table

from society.experiments.result import ContrastResult, Result
from society.results.measures import POINTS
from society.terminal.text import figure, percent, plain, table


def result_tables(result: Result) -> RenderableType:
    parts: list[RenderableType] = [plain(f"{result.name}: {result.title}" if result.title else result.name)]
    of_score = [row for row in result.contrasts if (row.measure, row.expect) == ("solved", "higher")]
    if of_score:
        parts += ["", _contrasts(of_score), "* primary. A contrast clears only when its lower bound is above 0."]
        parts += ["only: the tasks on which the first did better, and those on which the other did."]
    if others := [row for row in result.contrasts if row not in of_score]:
        parts += ["", _other_contrasts(others)]
        parts += ["* primary. A contrast clears only when its whole interval is on the expected side of 0."]
    if result.figures:
        figures = table("figure", ">ours", ">published")
        for each in result.figures:
            figures.add_row(
                plain(each.name), figure(each.value), "" if each.published is None else figure(each.published)
            )
        parts += ["", figures]
    arms = table("arm", "draw", ">solved", ">pass@2", ">CPU s a task")
    for row in result.arms:
        solved = f"{_count(row.solved)}/{row.tasks}"
        arms.add_row(
            plain(row.arm), plain(row.draw), solved, percent(row.pass_at_2), f"{row.cpu_seconds_per_task:.3f}"
        )
    parts += ["", arms]
    if result.differences:
        parts += ["", "Unlike the original:", *(f"  {plain(line)}" for line in result.differences)]
    return Group(*parts)


def measure_words(row: ContrastResult) -> str:
    return f"{'pass@2' if row.measure == 'solved' else row.measure}, % of tasks" if row.unit == POINTS else row.unit


def difference_words(row: ContrastResult) -> tuple[str, str]:
    """The difference, and its interval."""
    if row.low is None or row.high is None:
        return figure(row.difference, "+"), "too few values"
    if row.unit == POINTS:
        return _points(row.difference or 0.0, row.low, row.high)
    return figure(row.difference, "+"), f"{figure(row.low, '+')} to {figure(row.high, '+')}"


def _other_contrasts(rows: list[ContrastResult]) -> Table:
    shown = table("contrast", "measure", ">values", ">tasks", ">difference", ">95% interval", "expected", "clears")
    for row in rows:
        names = plain(row.name) + " *" * row.primary, plain(measure_words(row))
        cells = (f"{figure(row.first_value)} v {figure(row.other_value)}", str(row.tasks), *difference_words(row))
        shown.add_row(*names, *cells, row.expect, "yes" if row.clears else "no")
        if theirs := row.published:
            cells = ("", "", *_points(theirs.difference_pp, theirs.low, theirs.high))
            shown.add_row("  published", "", *cells, style="dim")
    return shown


def _contrasts(rows: list[ContrastResult]) -> Table:
    """A published result stands in the row under ours."""
    shown = table("contrast", ">solved", ">of", ">points", ">95% interval", ">only", "clears")
    for row in rows:
        solved = f"{_count(row.first_solved)} v {_count(row.other_solved)}"
        only = f"{row.only_first}-{row.only_other}"
        cells = (solved, str(row.tasks), *difference_words(row), only)
        shown.add_row(plain(row.name) + " *" * row.primary, *cells, "yes" if row.clears else "no")
        if theirs := row.published:
            cells = (
                f"{_count(theirs.first)} v {_count(theirs.other)}",
                "",
                *_points(theirs.difference_pp, theirs.low, theirs.high),
                "",
            )
            shown.add_row("  published", *cells, "yes" if theirs.low > 0 else "no", style="dim")
    return shown


def _points(difference: float, low: float, high: float) -> tuple[str, str]:
    return f"{difference:+.1f}", f"{low:+.1f} to {high:+.1f}"


def _count(value: float | None) -> str:
    return "" if value is None else f"{round(value, 1):g}"
