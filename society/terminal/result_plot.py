"""A protocol's result as an SVG file: for each contrast, its two sides as bars, and their difference."""

import math
import textwrap
from collections.abc import Callable, Iterable

from society.experiments.result import ContrastResult, Result
from society.results.measures import POINTS
from society.terminal.protocols import difference_words, measure_words
from society.terminal.svg import CHARACTER_WIDTH, COLOURS, GRID_COLOUR, Drawing
from society.terminal.text import counted, figure

_MARGIN, _ROW_HEIGHT, _LINE_HEIGHT = 20, 140, 18
_BARS_WIDTH, _VALUE_WIDTH, _AXIS_WIDTH = 200, 130, 320
_INK, _FIRST, _AGAINST, _CLEARS, *_ = COLOURS
_OTHER, _FAINT = "#aaaaaa", "#666666"


def result_plot(result: Result) -> str:
    """Contrasts in the same unit share their scales."""
    bars_left = _MARGIN + CHARACTER_WIDTH * max(len(side) + 1 for row in result.contrasts for side in row.sides)
    axis_left = bars_left + _BARS_WIDTH + _VALUE_WIDTH
    drawing = Drawing(axis_left + _AXIS_WIDTH + 3 * _MARGIN, 10)
    _paragraph(drawing, f"{result.name}: {result.title}" if result.title else result.name, font_weight="bold")
    _paragraph(drawing, "Each contrast's two sides, and their difference with its 95% interval", fill=_FAINT)
    for row in result.contrasts:
        alike = [each for each in result.contrasts if each.unit == row.unit]
        drawing.height += _LINE_HEIGHT
        drawing.add("line", x1=0, x2="100%", y1=drawing.height, y2=drawing.height, stroke=GRID_COLOUR)
        drawing.height += 6
        _paragraph(drawing, row.name + " (primary)" * row.primary, font_weight="bold")
        where = f"{counted(row.tasks, 'task')} of {row.draw}"
        _paragraph(drawing, f"{measure_words(row)}, on {where}; expected {row.expect}", fill=_FAINT)
        _bars(drawing, row, alike, bars_left)
        _interval(drawing, row, alike, axis_left)
        drawing.height += _ROW_HEIGHT - 4 * _LINE_HEIGHT
    drawing.height += _MARGIN
    return drawing.text()


def _paragraph(drawing: Drawing, text: str, **style: str) -> None:
    for line in textwrap.wrap(text, int(drawing.width - 2 * _MARGIN) // CHARACTER_WIDTH):
        drawing.height += _LINE_HEIGHT
        drawing.add("text", line, x=_MARGIN, y=drawing.height, **style)


def _bars(drawing: Drawing, row: ContrastResult, alike: list[ContrastResult], left: int) -> None:
    values = [0.0, *_known(value for each in alike for value in (each.first_value, each.other_value))]
    x = _scale(min(values), max(values), left, _BARS_WIDTH)
    sides = zip(row.sides, (row.first_value, row.other_value), (_FIRST, _OTHER), (14, 38), strict=True)
    for side, value, colour, down in sides:
        start, end, y = *sorted((x(0), x(value or 0))), drawing.height + down
        drawing.add("text", side, x=_MARGIN, y=y + 14)
        drawing.add("rect", x=start, y=y, width=round(max(1, end - start), 1), height=18, fill=colour)
        shown = "no value" if value is None else f"{value:.1f}%" if row.unit == POINTS else figure(value)
        drawing.add("text", shown, x=end + 6, y=y + 14)


def _interval(drawing: Drawing, row: ContrastResult, alike: list[ContrastResult], left: int) -> None:
    top, middle = drawing.height, left + _AXIS_WIDTH / 2
    if row.difference is None or row.low is None or row.high is None:
        drawing.add("text", "Too few values for an interval", x=middle, y=top + 38, text_anchor="middle")
        return
    bounds = _known(value for each in alike for value in (each.difference, each.low, each.high))
    reach = _round_up(max(map(abs, bounds)))
    x, y = _scale(-reach, reach, left, _AXIS_WIDTH), top + 36
    drawing.add("line", x1=x(-reach), x2=x(reach), y1=top + 52, y2=top + 52, stroke=_OTHER)
    drawing.add("line", x1=middle, x2=middle, y1=top + 24, y2=top + 52, stroke=_FAINT, stroke_dasharray="3 2")
    for tick in (-reach, 0, reach):
        label = figure(tick, "+") if tick else "0"
        drawing.add("text", label, x=x(tick), y=top + 68, text_anchor="middle", fill=_FAINT)
    colour = _CLEARS if row.clears else _AGAINST if row.low > 0 or row.high < 0 else _INK
    drawing.add("line", x1=x(row.low), x2=x(row.high), y1=y, y2=y, stroke=colour, stroke_width=3)
    drawing.add("circle", cx=x(row.difference), cy=y, r=5, fill=colour)
    verdict = "{} ({}): {}".format(*difference_words(row), "clears" if row.clears else "does not clear")
    drawing.add("text", verdict, x=middle, y=top + 16, text_anchor="middle", fill=colour)


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _scale(lowest: float, highest: float, left: float, width: float) -> Callable[[float], float]:
    return lambda value: round(left + width * (value - lowest) / (highest - lowest or 1), 1)


def _round_up(value: float) -> float:
    """To 1, 2, 3 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value or 1))
    return next(power * factor for factor in (1, 2, 3, 5, 10) if power * factor >= value)
