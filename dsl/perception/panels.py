"""Panels: the rectangles between lines of one colour that cross the whole grid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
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
    return _panels_in(grid.tobytes(), grid.shape[1])


# Each operation on panels finds them again, and a search tries many on one grid.
@lru_cache(maxsize=256)
def _panels_in(cells: bytes, width: int) -> Panels | None:
    row_colours = _solid([cells[start : start + width] for start in range(0, len(cells), width)])
    column_colours = _solid([cells[start::width] for start in range(width)])
    found = []
    for colour in dict.fromkeys((*row_colours, *column_colours)):
        if colour is not None:
            panels = Panels(colour, _bands(row_colours, colour), _bands(column_colours, colour))
            if len(panels.rows) * len(panels.columns) > 1:
                found.append(panels)
    return max(found, key=_plausibility, default=None)


def _plausibility(panels: Panels) -> tuple[bool, bool, int]:
    return panels.is_regular, panels.line_colour != 0, len(panels.rows) * len(panels.columns)


def _solid(lines: list[bytes]) -> list[Colour | None]:
    return [None if line.lstrip(line[:1]) else line[0] for line in lines]


def _bands(colours: list[Colour | None], line_colour: Colour) -> tuple[slice, ...]:
    lines = [-1, *(index for index, colour in enumerate(colours) if colour == line_colour), len(colours)]
    return tuple(slice(before + 1, after) for before, after in pairwise(lines) if after - before > 1)
