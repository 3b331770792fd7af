"""Grids in ARC's colours, or as digits where there is no colour."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from rich.columns import Columns
from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.measure import Measurement
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from dsl.pictures import PALETTE
from protocols.grids import PackedGrid

# One character shows two cells: the upper as its ink and the lower, if there is one, as its paper.
_STYLES = {
    (upper, lower): Style(color=PALETTE[upper], bgcolor=None if lower is None else PALETTE[lower])
    for upper in range(len(PALETTE))
    for lower in (*range(len(PALETTE)), None)
}
_MAX_ENLARGED_SIDE = 10


@dataclass(frozen=True)
class _Picture:
    grid: PackedGrid
    enlarged: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        rows = self.grid.rows()
        if not _has_colour(console):
            yield Text(self.grid.canonical().replace(";", "\n"))
            return
        uppers, lowers = (rows, rows) if self.enlarged else (rows[::2], rows[1::2])
        for upper, lower in zip_longest(uppers, lowers, fillvalue=()):
            yield from (Segment("▀" * (1 + self.enlarged), _STYLES[pair]) for pair in zip_longest(upper, lower))
            yield Segment.line()

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        width = self.grid.shape[1] * (1 + (self.enlarged and _has_colour(console)))
        return Measurement(width, width)


def pictures(captioned: Iterable[tuple[str, PackedGrid]]) -> Columns:
    """Side by side, all to one scale."""
    items = list(captioned)
    enlarged = all(max(grid.shape) <= _MAX_ENLARGED_SIDE for _, grid in items)
    drawn = [Group(Text(caption, style="dim"), _Picture(grid, enlarged)) for caption, grid in items]
    return Columns(drawn, padding=(1, 2))


def _has_colour(console: Console) -> bool:
    """Sixteen colours are too few to tell ARC's ten apart."""
    return console.color_system in ("256", "truecolor") and not console.no_color and console.encoding == "utf-8"
