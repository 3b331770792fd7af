"""Panels: the rectangles between lines of one colour that cross the whole grid."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, product

from dsl.language.values import Colour, Grid


@dataclass(frozen=True)
class Panels:
    line_colour: Colour
    rows: tuple[slice, ...]
    columns: tuple[slice, ...]

    def boxes(self) -> list[tuple[slice, slice]]:
        """In reading order."""
        return list(product(self.rows, self.columns))

    @property
    def is_regular(self) -> bool:
        return all(len({band.stop - band.start for band in bands}) == 1 for bands in (self.rows, self.columns))


def find_panels(grid: Grid) -> Panels | None:
    """Where lines of several colours would do, equal panels win, then a colour that is not the background."""
    row_colours, column_colours = _solid_rows(grid), _solid_rows(grid.T)
    found = []
    for colour in dict.fromkeys((*row_colours, *column_colours)):
        if colour is not None:
            panels = Panels(colour, _bands(row_colours, colour), _bands(column_colours, colour))
            if len(panels.rows) * len(panels.columns) > 1:
                found.append(panels)
    return max(found, key=_plausibility, default=None)


def _plausibility(panels: Panels) -> tuple[bool, bool, int]:
    return panels.is_regular, panels.line_colour != 0, len(panels.rows) * len(panels.columns)


def _solid_rows(grid: Grid) -> list[Colour | None]:
    cells, width = grid.tobytes(), grid.shape[1]
    starts = range(0, len(cells), width)
    return [cells[at] if cells.count(cells[at], at, at + width) == width else None for at in starts]


def _bands(colours: list[Colour | None], line_colour: Colour) -> tuple[slice, ...]:
    lines = [-1, *(index for index, colour in enumerate(colours) if colour == line_colour), len(colours)]
    return tuple(slice(before + 1, after) for before, after in pairwise(lines) if after - before > 1)
