"""Grids as SVG inside HTML, for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

PALETTE = (
    "#1c1c1c",
    "#0074d9",
    "#ff4136",
    "#2ecc40",
    "#ffdc00",
    "#aaaaaa",
    "#f012be",
    "#ff851b",
    "#7fdbff",
    "#870c25",
)
_LONGEST_SIDE_PIXELS = 180
_LARGEST_CELL_PIXELS = 18

Captioned = tuple[str, Sequence[Sequence[int]]]


def gallery(title: str, rows: Iterable[Iterable[Captioned]]) -> str:
    style = "display:flex;flex-wrap:wrap;gap:12px;margin:8px 0"
    lines = (f'<div style="{style}">{"".join(_figure(*each) for each in row)}</div>' for row in rows)
    return f"<div><b>{escape(title)}</b>{''.join(lines)}</div>"


def _figure(caption: str, grid: Sequence[Sequence[int]]) -> str:
    height, width = len(grid), len(grid[0])
    scale = min(_LARGEST_CELL_PIXELS, _LONGEST_SIDE_PIXELS // max(height, width))
    shapes = []
    for y, row in enumerate(grid):
        for colour, run in groupby(range(width), row.__getitem__):
            columns = list(run)
            shapes.append(
                f'<rect x="{columns[0]}" y="{y}" width="{len(columns)}" height="1" fill="{PALETTE[colour]}"/>'
            )
    lines = "".join(
        [*(f"M0 {y}h{width}" for y in range(height + 1)), *(f"M{x} 0v{height}" for x in range(width + 1))]
    )
    shapes.append(f'<path d="{lines}" stroke="#555" stroke-width="{1 / scale:.3f}"/>')
    size = f'width="{scale * width}" height="{scale * height}" viewBox="0 0 {width} {height}"'
    return f'<div><div style="font-size:smaller">{escape(caption)}</div><svg {size}>{"".join(shapes)}</svg></div>'
