"""Plots, as SVG files. Each has a rate from 0 to 1 going up."""

import math
from collections.abc import Mapping, Sequence

from society.results.calibration import Bin
from society.terminal.svg import CHARACTER_WIDTH, COLOURS, GRID_COLOUR, Drawing

Point = tuple[float, float]

_WIDTH, _HEIGHT = 680, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 520, 40, 345


def cost_plot(title: str, series: Mapping[str, Sequence[tuple[float, ...]]]) -> str:
    """Each point is CPU-seconds a task, on a logarithmic axis, a rate, and perhaps the ends of its interval."""
    lines = {name: sorted((math.log10(cost), *rest) for cost, *rest in line) for name, line in series.items()}
    points = [point for line in lines.values() for point in line]
    across, rates = [point[0] for point in points], [max(point[1:]) for point in points]
    lowest = math.floor(min(across))
    highest = max(lowest + 1, math.ceil(max(across)))
    ticks = {float(power): f"{10.0**power:g}" for power in range(lowest, highest + 1)}
    chart = _Chart(title, "CPU-seconds a task", ticks, min(10, int(10 * max(rates)) + 1))
    for index, (name, line) in enumerate(lines.items()):
        chart.line([(x, rate) for x, rate, *_ in line], colour := chart.key(index, name))
        for x, rate, *ends in line:
            if ends:
                chart.line([(x, end) for end in ends], colour)
            chart.dot((x, rate), colour, 4)
    return chart.text()


def calibration_plot(title: str, series: Mapping[str, Sequence[Bin]]) -> str:
    """A dot's area grows with its number of bids. The first series is joined by a line."""
    chart = _Chart(title, "Confidence", {fifth / 5: f"{20 * fifth}%" for fifth in range(6)}, 10)
    chart.line([(0, 0), (1, 1)], "#bbbbbb")
    most = max((each.claims for bins in series.values() for each in bins), default=1)
    for index, (name, bins) in enumerate(series.items()):
        colour = chart.key(index, name)
        chart.line([(each.confidence, each.accuracy) for each in bins if not index], colour)
        for each in bins:
            chart.dot((each.confidence, each.accuracy), colour, round(1.5 + 10 * math.sqrt(each.claims / most), 1))
    return chart.text()


def share_plot(title: str, series: Mapping[str, Sequence[Point]]) -> str:
    """Each point is a round and a share."""
    rounds, shares = zip(*(point for line in series.values() for point in line), strict=True)
    ticks = {max(rounds) * quarter / 4: f"{max(rounds) * quarter / 4:.0f}" for quarter in range(5)}
    chart = _Chart(title, "Round", ticks, min(10, int(10 * max(shares)) + 1))
    for index, (name, line) in enumerate(series.items()):
        chart.line(line, chart.key(index, name))
    return chart.text()


class _Chart(Drawing):
    def __init__(self, title: str, across: str, ticks: Mapping[float, str], tenths: int) -> None:
        super().__init__(_WIDTH, _HEIGHT)
        self._lowest, self._highest, self._tenths = min(ticks), max(ticks), tenths
        self.add("text", title, x=_LEFT, y=22, font_weight="bold")
        self.add("text", across, x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 42, text_anchor="middle")
        for tenth in range(tenths + 1):
            _, y = self._place((0, tenth / 10))
            self.add("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, stroke=GRID_COLOUR)
            self.add("text", f"{10 * tenth}%", x=_LEFT - 12, y=y + 4, text_anchor="end")
        for tick, label in ticks.items():
            x, _ = self._place((tick, 0))
            self.add("line", x1=x, x2=x, y1=_TOP, y2=_BOTTOM, stroke=GRID_COLOUR)
            self.add("text", label, x=x, y=_BOTTOM + 24, text_anchor="middle")

    def key(self, index: int, name: str) -> str:
        """Lists a series beside the chart, and returns its colour."""
        colour, y = COLOURS[index % len(COLOURS)], _TOP + 22 * index
        self.width = max(self.width, _RIGHT + 44 + CHARACTER_WIDTH * len(name))
        self.height = max(self.height, y + 20)
        self.add("circle", cx=_RIGHT + 24, cy=y, r=4, fill=colour)
        self.add("text", name, x=_RIGHT + 36, y=y + 4)
        return colour

    def line(self, points: Sequence[Point], colour: str) -> None:
        placed = " ".join(f"{x},{y}" for x, y in map(self._place, points))
        self.add("polyline", points=placed, fill="none", stroke=colour, stroke_width=2)

    def dot(self, point: Point, colour: str, radius: float) -> None:
        x, y = self._place(point)
        self.add("circle", cx=x, cy=y, r=radius, fill=colour, fill_opacity=0.8)

    def _place(self, point: Point) -> Point:
        across, up = (point[0] - self._lowest) / (self._highest - self._lowest), point[1] * 10 / self._tenths
        return round(_LEFT + across * (_RIGHT - _LEFT), 1), round(_BOTTOM - up * (_BOTTOM - _TOP), 1)
