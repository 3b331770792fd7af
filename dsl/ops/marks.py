"""What each object draws: itself elsewhere, a shape about it, a ray, a link or a copy of another."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dsl.kernels import helper, kernel
from dsl.language.expression import operation
from dsl.language.values import CLEAR, Choice, Colours, Field, Grid, Layer, Numbers, Partners, Steps
from dsl.perception.objects import BOTTOM, LEFT, MAIN, PALETTE, PATTERN, RIGHT, SIZE, TOP, Objects, Table

SHAPES = (
    "body",
    "box",
    "hollows",
    "bays",
    "halo",
    "side_halo",
    "frame",
    "box_edge",
    "inside",
    "core",
    "rim",
    "centre",
    "cross",
    "corners",
    "outer_corners",
    "odd_cells",
    "main_cells",
    "wide_frame",
)
ORIGINS = ("body", "tip", "centre", "odd_cells", "corner")
ENDINGS = ("edge", "blocked", "hit", "bouncing", "alike")
FANS = {"one": 4, "both": 2, "four": 1}
ROUTES = ("direct", "across_first", "upright_first", "box")
LIKENESSES = ("same", "turned", "scaled", "outline")
OWNER, CELL, INK = range(3)
_MAX_MARKS = 4096
_MAX_MODEL_CELLS = 100


class Marks(NamedTuple):
    """`table` has a row for each mark: the object that draws it, its cell in reading order, and its colour."""

    grid: Grid
    table: Table


@operation(cost=0.0, overhead=7)
def draw(marks: Marks) -> Layer:
    """The marks on a clear layer."""
    layer = np.full(marks.grid.size, CLEAR, np.uint8)
    layer[marks.table[:, CELL]] = marks.table[:, INK]
    return layer.reshape(marks.grid.shape)


@operation(cost=0.0, overhead=6)
def chosen(marks: Marks, choice: Choice) -> Marks:
    """Only the marks of the chosen objects."""
    return Marks(marks.grid, marks.table[choice[marks.table[:, OWNER]]])


@operation(cost=0.0, overhead=8)
def inked(marks: Marks, colours: Colours) -> Marks:
    """In one colour, or in a colour for each object."""
    table = marks.table.copy()
    table[:, INK] = colours if isinstance(colours, int) else colours[table[:, OWNER]]
    return Marks(marks.grid, table[table[:, INK] != CLEAR])


@operation(cost=0.3, overhead=7)
def behind(marks: Marks) -> Marks:
    """Only the marks that fall on the background."""
    return Marks(marks.grid, marks.table[marks.grid.ravel()[marks.table[:, CELL]] == 0])


@helper
def _blank() -> Table:
    """Row 0 holds the count until the marks are done."""
    marks = np.empty((_MAX_MARKS + 1, 3), np.int32)
    marks[0, 0] = 0
    return marks


@helper
def _mark(marks: Table, grid: Grid, owner: int, y: int, x: int, colour: int) -> None:
    if 0 <= y < grid.shape[0] and 0 <= x < grid.shape[1] and marks[0, 0] < _MAX_MARKS:
        marks[0, 0] += 1
        row = marks[0, 0]
        marks[row, OWNER], marks[row, CELL], marks[row, INK] = owner, y * grid.shape[1] + x, colour


@helper
def _done(marks: Table) -> Table:
    return marks[1 : marks[0, 0] + 1].copy()


@helper
def _is(labels: Field, y: int, x: int, label: int) -> bool:
    return 0 <= y < labels.shape[0] and 0 <= x < labels.shape[1] and labels[y, x] == label


@operation(cost=0.5, effort=60)
def shape(found: Objects, name: str) -> Marks:
    """A shape in or about each object, in its colour."""
    return Marks(found.grid, _shape(found.grid, found.labels, found.table, SHAPES.index(name)))


@kernel
def _shape(grid: Grid, labels: Field, table: Table, kind: int) -> Table:
    marks = _blank()
    for label in range(table.shape[1]):
        top, left, bottom, right = table[:4, label]
        for y in range(max(0, top - 2), min(len(grid), bottom + 2)):
            for x in range(max(0, left - 2), min(grid.shape[1], right + 2)):
                member, sides, ring, walls = labels[y, x] == label, 0, 0, 0
                down, across = min(y - top, bottom - 1 - y), min(x - left, right - 1 - x)
                depth = min(down, across)
                for dy in range(-1, 2 if kind in (2, 3, 4, 5, 9, 10) else -1):
                    for dx in range(-1, 2):
                        ring += _is(labels, y + dy, x + dx, label)
                        if abs(dy + dx) == 1:
                            sides += _is(labels, y + dy, x + dx, label)
                            ny, nx = y, x
                            while (
                                kind < 4 and top <= ny < bottom and left <= nx < right and labels[ny, nx] != label
                            ):
                                ny, nx = ny + dy, nx + dx
                            walls += _is(labels, ny, nx, label)
                mid_row, mid_column = abs(2 * y + 1 - top - bottom) <= 1, abs(2 * x + 1 - left - right) <= 1
                odd = grid[y, x] != table[MAIN, label]
                shapes = (
                    member,
                    depth >= 0,
                    not member and walls == 4,
                    not member and walls >= 3,
                    not member and ring > 0,
                    not member and sides > 0,
                    depth == -1,
                    depth == 0,
                    depth > 0,
                    ring == 9,
                    member and ring < 9,
                    mid_row and mid_column,
                    depth >= 0 and (mid_row or mid_column),
                    down == 0 and across == 0,
                    down == -1 and across == -1,
                    member and odd,
                    member and not odd,
                    depth == -2,
                )
                if shapes[kind]:
                    _mark(marks, grid, label, y, x, table[MAIN, label])
    return _done(marks)


@operation(cost=0.5, effort=10)
def moved(found: Objects, moves: Steps) -> Marks:
    """Each object after its move."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, moves, 0 * moves, 1))


@operation(cost=1.0, effort=10)
def mirrored(found: Objects, moves: Steps) -> Marks:
    """Each object after its move, flipped along the way that it went."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, moves, moves, 1))


@operation(cost=1.0, effort=11)
def flipped(found: Objects, steps: Steps) -> Marks:
    """Each object flipped in its box along its step."""
    return Marks(found.grid, _placed(found.grid, found.labels, found.table, 0 * steps, steps, 1))


@operation(cost=1.0, effort=110)
def repeated(found: Objects, moves: Steps) -> Marks:
    """Each object after its move, again and again to the grid's edge."""
    return Marks(
        found.grid, _placed(found.grid, found.labels, found.table, moves, 0 * moves, max(found.grid.shape))
    )


@kernel
def _placed(grid: Grid, labels: Field, table: Table, moves: Steps, flips: Steps, copies: int) -> Table:
    marks = _blank()
    for y in range(len(grid)):
        for x in range(grid.shape[1]):
            label = labels[y, x]
            if label >= 0:
                ny = table[TOP, label] + table[BOTTOM, label] - 1 - y if flips[label, 0] else y
                nx = table[LEFT, label] + table[RIGHT, label] - 1 - x if flips[label, 1] else x
                for copy in range(1, 1 + (copies if moves[label, 0] or moves[label, 1] else 1)):
                    _mark(marks, grid, label, ny + copy * moves[label, 0], nx + copy * moves[label, 1], grid[y, x])
    return _done(marks)


@operation(cost=0.0, effort=25)
def beam(found: Objects, steps: Steps, origin: str, ending: str, fan: str) -> Marks:
    """Rays from each object: one, both ways or four. `hit` and `alike` keep only those that reach something."""
    choices = ORIGINS.index(origin), ENDINGS.index(ending), FANS[fan]
    return Marks(found.grid, _beam(found.grid, found.labels, found.table, steps, *choices))


@kernel
def _beam(grid: Grid, labels: Field, table: Table, steps: Steps, origin: int, ending: int, stride: int) -> Table:
    marks = _blank()
    for label in range(len(steps)):
        top, left, bottom, right = table[:4, label]
        dy, dx = steps[label]
        for quarter in range(4 if dy or dx else 0):
            farthest = -99
            for y in range(top, bottom):
                for x in range(left, right):
                    farthest = max(farthest, y * dy + x * dx) if labels[y, x] == label else farthest
            for y in range(top, bottom if quarter % stride == 0 else top):
                for x in range(left, right):
                    member = labels[y, x] == label
                    origins = (
                        member and not _is(labels, y + dy, x + dx, label),
                        member and y * dy + x * dx == farthest,
                        abs(2 * y + 1 - top - bottom) <= 1 and abs(2 * x + 1 - left - right) <= 1,
                        member and grid[y, x] != table[MAIN, label],
                        ((y == top and dy <= 0) or (y == bottom - 1 and dy >= 0))
                        and ((x == left and dx <= 0) or (x == right - 1 and dx >= 0)),
                    )
                    if origins[origin]:
                        _ray(
                            marks,
                            grid,
                            labels,
                            label,
                            y,
                            x,
                            dy,
                            dx,
                            ending,
                            grid[y, x] if member else table[MAIN, label],
                        )
            dy, dx = dx, -dy
    return _done(marks)


@helper
def _ray(
    marks: Table, grid: Grid, labels: Field, label: int, y: int, x: int, dy: int, dx: int, ending: int, colour: int
) -> None:
    (height, width), before = grid.shape, marks[0, 0]
    for _ in range(2 * max(height, width)):
        if ending == 3 and dy and dx:
            # It turns at what blocks it, and at the grid's longer edges.
            wall_y = grid[y + dy, x] != 0 and labels[y + dy, x] != label if 0 <= y + dy < height else width > height
            wall_x = grid[y, x + dx] != 0 and labels[y, x + dx] != label if 0 <= x + dx < width else height > width
            dy, dx = -dy if wall_y else dy, -dx if wall_x else dx
        y, x = y + dy, x + dx
        if not (0 <= y < height and 0 <= x < width):
            marks[0, 0] = before if ending == 2 or ending == 4 else marks[0, 0]
            return
        if labels[y, x] != label:
            if ending and grid[y, x] and (ending != 4 or grid[y, x] == colour):
                return
            _mark(marks, grid, label, y, x, colour)


@operation(cost=1.0)
def link(found: Objects, partners: Partners, route: str) -> Marks:
    """A path from each object's centre to its partner's: direct, with one bend, or the box that they span."""
    return Marks(found.grid, _link(found.grid, found.table, partners, ROUTES.index(route)))


@kernel
def _link(grid: Grid, table: Table, partners: Partners, route: int) -> Table:
    marks = _blank()
    for label, other in enumerate(partners):
        if other < 0:
            continue
        y, x = (table[TOP, label] + table[BOTTOM, label]) // 2, (table[LEFT, label] + table[RIGHT, label]) // 2
        end_y, end_x = (
            (table[TOP, other] + table[BOTTOM, other]) // 2,
            (table[LEFT, other] + table[RIGHT, other]) // 2,
        )
        for inner_y in range(min(y, end_y), max(y, end_y) + 1 if route == 3 else 0):
            for inner_x in range(min(x, end_x), max(x, end_x) + 1):
                _mark(marks, grid, label, inner_y, inner_x, table[MAIN, label])
        while route < 3 and (y != end_y or x != end_x):
            dy, dx = np.sign(end_y - y), np.sign(end_x - x)
            y, x = y + dy * (route != 1 or not dx), x + dx * (route != 2 or not dy)
            _mark(marks, grid, label, y, x, table[MAIN, label])
    return _done(marks)


@operation(cost=1.0)
def copy_of(found: Objects, partners: Partners, anchor: str) -> Marks:
    """Each object's partner, drawn on it: centre on centre, or corner on corner."""
    return Marks(found.grid, _copy_of(found.grid, found.labels, found.table, partners, anchor == "centre"))


@kernel
def _copy_of(grid: Grid, labels: Field, table: Table, partners: Partners, centred: bool) -> Table:
    marks = _blank()
    for label, other in enumerate(partners):
        apart = table[:4, label] - table[:4, other]
        dy, dx = (
            (apart[TOP] + apart[BOTTOM if centred else TOP]) // 2,
            (apart[LEFT] + apart[RIGHT if centred else LEFT]) // 2,
        )
        for y in range(table[TOP, other], table[BOTTOM, other] if other >= 0 else 0):
            for x in range(table[LEFT, other], table[RIGHT, other]):
                if labels[y, x] == other and grid[y, x]:
                    _mark(marks, grid, label, y + dy, x + dx, grid[y, x])
    return _done(marks)


@operation(cost=1.5, effort=790)
def completed(found: Objects, likeness: str) -> Marks:
    """Each object taken for a part of another: the whole, placed where it agrees with most of the grid."""
    return Marks(found.grid, _completed(found.grid, found.labels, found.table, LIKENESSES.index(likeness)))


@helper
def _cells_of(grid: Grid, labels: Field, box: Numbers, label: int) -> Table:
    cells, count = np.empty((box[SIZE], 3), np.int32), 0
    for y in range(box[TOP], box[BOTTOM]):
        for x in range(box[LEFT], box[RIGHT]):
            if labels[y, x] == label and grid[y, x]:
                cells[count, 0], cells[count, 1], cells[count, 2] = y, x, grid[y, x]
                count += 1
    return cells[:count]


@helper
def _overlay(
    marks: Table, grid: Grid, labels: Field, model: Table, pose: Numbers, label: int, size: int, blind: bool
) -> int:
    """How well the model lies in this pose; 0 if it clashes or misses the object. With no `size`, it is drawn."""
    anchor, turn, scale, origin_y, origin_x = pose
    score = covered = added = 0
    for cell in model:
        dy, dx = cell[0] - model[anchor, 0], cell[1] - model[anchor, 1]
        dy, dx = (dx, dy) if turn & 4 else (dy, dx)
        top, left = origin_y + scale * (-dy if turn & 2 else dy), origin_x + scale * (-dx if turn & 1 else dx)
        for y in range(top, top + scale):
            for x in range(left, left + scale):
                if not size:
                    _mark(marks, grid, label, y, x, cell[2])
                elif not (0 <= y < len(grid) and 0 <= x < grid.shape[1]):
                    score -= 1
                elif grid[y, x] == cell[2] or (blind and labels[y, x] == label):
                    score, covered = score + 16, covered + (labels[y, x] == label)
                elif grid[y, x]:
                    return 0
                else:
                    added += 1
    return max(1, score) if covered == size and (added or blind) else 0


@kernel
def _completed(grid: Grid, labels: Field, table: Table, likeness: int) -> Table:
    marks, count = _blank(), table.shape[1]
    pose, best_pose, blind = np.zeros(5, np.int32), np.zeros(5, np.int32), likeness == 3
    models = [_cells_of(grid, labels, table[:, label], label) for label in range(count)]
    for label in range(count):
        own, best, best_other = models[label], 0, -1
        for other in range(count if len(own) else 0):
            model = models[other]
            if table[PATTERN, other] == table[PATTERN, label] or not 1 < len(model) <= _MAX_MODEL_CELLS:
                continue
            # Only the first of each pattern, and only a model with something that the object lacks.
            repeated = False
            for earlier in range(other):
                repeated |= table[PATTERN, earlier] == table[PATTERN, other]
            lacks = table[PALETTE, other] & ~table[PALETTE, label] or len(model) > len(own)
            if repeated or (not blind and (table[PALETTE, label] & ~table[PALETTE, other] or not lacks)):
                continue
            for scale in range(1, 5 if likeness == 2 else 2):
                for turn in range((8 if likeness else 1) * (len(model) * scale * scale >= len(own) + (not blind))):
                    for anchor in range(len(model)):
                        if len(model) * scale * scale == len(own) if blind else model[anchor, 2] == own[0, 2]:
                            pose[0], pose[1], pose[2], pose[3], pose[4] = anchor, turn, scale, own[0, 0], own[0, 1]
                            score = _overlay(marks, grid, labels, model, pose, label, len(own), blind)
                            if score > best:
                                best, best_other, best_pose, pose = score, other, pose, best_pose
        if best:
            _overlay(marks, grid, labels, models[best_other], best_pose, label, 0, blind)
    return _done(marks)


@operation(cost=1.0, overhead=55)
def stamp(found: Objects, pattern: str) -> Marks:
    """The pattern, centred on each object. A digit is a colour, `x` the object's own, and a dot is nothing."""
    lines = pattern.split(";")
    letters = np.frombuffer("".join(lines).encode(), np.uint8).reshape(len(lines), -1).astype(np.int32)
    dy, dx = (letters != ord(".")).nonzero()
    centres = (found.table[:2] + found.table[2:4] - 1) // 2
    y, x = centres[0, :, None] + dy - len(letters) // 2, centres[1, :, None] + dx - letters.shape[1] // 2
    inks = np.where(letters[dy, dx] == ord("x"), found.row(MAIN)[:, None], letters[dy, dx] - ord("0"))
    height, width = found.grid.shape
    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    return Marks(
        found.grid, np.stack([inside.nonzero()[0], (y * width + x)[inside], inks[inside]], 1).astype(np.int32)
    )
