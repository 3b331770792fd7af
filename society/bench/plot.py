"""pass@2 against CPU time, as an SVG file."""

import math
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

Point = tuple[float, float]

_WIDTH, _HEIGHT = 680, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 520, 40, 345
_COLOURS = ("#111111", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def plot(title: str, series: Mapping[str, Sequence[Point]]) -> str:
    """Each point is CPU-seconds a task, on a logarithmic axis, and a rate from 0 to 1."""
    points = [point for line in series.values() for point in line]
    lowest = math.floor(math.log10(min(seconds for seconds, _ in points)))
    highest = max(lowest + 1, math.ceil(math.log10(max(seconds for seconds, _ in points))))
    tenths = min(10, int(10 * max(rate for _, rate in points)) + 1)

    def place(seconds: float, rate: float) -> Point:
        across = (math.log10(seconds) - lowest) / (highest - lowest)
        return round(_LEFT + across * (_RIGHT - _LEFT), 1), round(
            _BOTTOM - rate * 10 / tenths * (_BOTTOM - _TOP), 1
        )

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    svg.set("style", "font: 13px sans-serif")
    _add(svg, "rect", width=_WIDTH, height=_HEIGHT, fill="white")
    _add(svg, "text", title, x=_LEFT, y=22, font_weight="bold")
    _add(svg, "text", "CPU-seconds a task", x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 42, text_anchor="middle")
    for tenth in range(tenths + 1):
        _, y = place(1, tenth / 10)
        _add(svg, "line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, stroke="#dddddd")
        _add(svg, "text", f"{10 * tenth}%", x=_LEFT - 8, y=y + 4, text_anchor="end")
    for power in range(lowest, highest + 1):
        x, _ = place(10.0**power, 0)
        _add(svg, "line", x1=x, x2=x, y1=_TOP, y2=_BOTTOM, stroke="#dddddd")
        _add(svg, "text", f"{10.0**power:g}", x=x, y=_BOTTOM + 20, text_anchor="middle")
    for index, (name, line) in enumerate(series.items()):
        colour, placed = _COLOURS[index % len(_COLOURS)], [place(*point) for point in sorted(line)]
        _add(
            svg,
            "polyline",
            points=" ".join(f"{x},{y}" for x, y in placed),
            fill="none",
            stroke=colour,
            stroke_width=2,
        )
        for x, y in (*placed, (_RIGHT + 24, _TOP + 22 * index)):
            _add(svg, "circle", cx=x, cy=y, r=4, fill=colour)
        _add(svg, "text", name, x=_RIGHT + 36, y=_TOP + 22 * index + 4)
    return tostring(svg, encoding="unicode")


def _add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> None:
    SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}).text = text
