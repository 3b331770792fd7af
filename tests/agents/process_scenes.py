"""Puzzles in which things slide, fall, run or find their way, each drawn by a plain loop."""

import numpy as np

from tests.agents.key_scenes import GREY, blank, free_box, palette, some_shapes


def strewn(rng, grid, colours):
    """Draws a shape in each colour, and gives each one's cells."""
    taken, bodies = grid.copy(), []
    for shape, colour in zip(some_shapes(rng, len(colours)), colours, strict=True):
        mask = np.zeros(grid.shape, np.bool_)
        mask[free_box(rng, taken, 3, 3)] = shape
        grid[mask] = colour
        bodies.append(np.argwhere(mask))
    return bodies


def slide(grid, bodies, steps):
    grid = grid.copy()
    for _ in range(len(grid) + len(grid.T)):
        for cells, step in zip(bodies, steps, strict=True):
            colour, grid[tuple(cells.T)] = grid[tuple(cells[0])], 0
            ahead = cells + step
            if ((ahead >= 0) & (ahead < grid.shape)).all() and not grid[tuple(ahead.T)].any():
                cells += step
            grid[tuple(cells.T)] = colour
    return grid


def turned(rng, *grids):
    quarters = rng.integers(4)
    return tuple(np.rot90(grid, quarters).copy() for grid in grids)


def shapes_fall_to_a_wall(rng):
    before = blank(rng, 15)
    before[-1] = GREY
    bodies = strewn(rng, before, palette(rng)[:5])
    return turned(rng, before, slide(before, bodies, [(1, 0)] * 5))


def two_colours_part(rng):
    before = blank(rng, 16)
    bodies = strewn(rng, before, [1, 1, 1, 2, 2])
    return before, slide(before, bodies, [(-1, 0)] * 3 + [(0, 1)] * 2)


def a_bar_pushes_blocks(rng):
    before = blank(rng, 11)
    after, row = before.copy(), rng.integers(1, 4)
    before[row : row + 3, 0] = after[row : row + 3, -5] = 2
    for index, left in enumerate((rng.integers(2, 4), rng.integers(6, 9))):
        before[row + 1 : row + 3, left : left + 2] = after[row + 1 : row + 3, 2 * index - 4 :][:, :2] = 3 + index
    before[-2:, 3:5] = after[-2:, 3:5] = 3
    return before, after


def a_shape_leaves_a_trail(rng):
    before = blank(rng, 12)
    after, (top, left), stop = before.copy(), rng.integers(1, 4, 2), rng.integers(9, 12)
    before[stop, : left + 1] = after[stop, : left + 1] = GREY
    before[top : top + 2, left : left + 2] = after[stop - 2 : stop, left : left + 2] = 3
    after[top : stop - 2, left : left + 2] = 8
    return before, after


def sand_piles_up(rng):
    before = blank(rng, 13)
    column, count = rng.integers(4, 8), rng.choice([4, 9])
    before[:count, column], before[-1] = 4, GREY
    after = before * (before == GREY)
    for height in range(side := int(count**0.5)):
        after[-2 - height, column - side + 1 + height : column + side - height] = 4
    return before, after


def cups(rng, least=15):
    """Two cups, and each one's inside."""
    grid, insides = blank(rng, least), []
    for left in (1, 8):
        top, width, depth = rng.integers(5, 9), rng.integers(2, 4), rng.integers(2, 5)
        grid[top : top + depth + 1, left : left + width + 2] = GREY
        insides.append(np.s_[top : top + depth, left + 1 : left + width + 1])
        grid[insides[-1]] = 0
    return grid, insides


def water_levels_out(rng):
    before, insides = cups(rng)
    after = before.copy()
    for rows, columns in insides:
        before[: columns.stop - columns.start, columns.start] = after[rows.stop - 1, columns] = 1
    return before, after


def a_spring_fills_a_cup(rng):
    before, insides = cups(rng)
    inside = insides[rng.integers(2)]
    before[0, inside[1].start] = 1
    after = before.copy()
    after[inside] = 1
    return before, after


def a_way_through_walls(rng):
    before = np.zeros((rng.integers(8, 12), 9), np.uint8)
    before[:, 1::2] = GREY
    after, row = before.copy(), rng.integers(len(before))
    before[row, 0] = 2
    for column in range(0, 9, 2):
        gap = (row + rng.integers(2, 6)) % len(before)
        after[min(row, gap) : max(row, gap) + 1, column] = 4
        before[gap, column + 1 : column + 2], after[gap, column + 1 : column + 2], row = 0, 4, gap
    before[row, 8] = 3
    return before, np.where(before, before, after)


def pairs_are_joined(rng):
    """Diagonally first, and then straight."""
    before = blank(rng, 16)
    after = before.copy()
    for top, colour in zip((0, 8), palette(rng), strict=False):
        left, down, across = rng.integers(3), rng.integers(2, 6), rng.integers(7, 12)
        before[top, left] = before[top + down, left + across] = colour
        for step in range(across + 1):
            after[top + min(step, down), left + step] = colour
    return before, after


def an_automaton(rng):
    """A cell is drawn if just one of the two diagonally above it is, in colours that alternate by row."""
    before = blank(rng, 10)
    before[0, rng.permutation(10)[:3]] = 1
    after = np.pad(before, ((0, 0), (1, 1)))
    for row in range(1, len(after)):
        after[row, 1:-1] = ((after[row - 1, :-2] > 0) != (after[row - 1, 2:] > 0)) * (1 + row % 2)
    return before, after[:, 1:-1].copy()
