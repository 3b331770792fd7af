"""A protocol's result."""

from rich.console import Group, RenderableType
from rich.table import Table

from society.experiments.result import Result
from society.terminal.text import percent, plain, table


def result_tables(result: Result) -> RenderableType:
    parts: list[RenderableType] = [plain(f"{result.name}: {result.title}" if result.title else result.name)]
    parts += ["", _contrasts(result), "* primary. A contrast clears only when its lower bound is above 0."]
    parts += ["only: the tasks on which the first did better, and those on which the other did."]
    if result.figures:
        figures = table("figure", ">ours", ">published")
        for figure in result.figures:
            figures.add_row(plain(figure.name), _count(figure.value), _count(figure.published))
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


def _contrasts(result: Result) -> Table:
    """A published result stands in the row under ours."""
    shown = table("contrast", ">solved", ">of", ">points", ">95% interval", ">only", "clears")
    for row in result.contrasts:
        solved = f"{_count(row.first_solved)} v {_count(row.other_solved)}"
        only = f"{row.only_first}-{row.only_other}"
        cells = (solved, str(row.tasks), *_points(row.difference_pp, row.low, row.high), only)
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
