"""Message passing between cells: from their neighbours, along rows and columns, and within groups."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from agents.learning.mlp import Matrix
from dsl.grid import Grid
from dsl.kernels import kernel
from dsl.language.values import DIRECTIONS
from dsl.perception.segments import connected

# For each cell, how far on in reading order are its neighbours, then its groups' first cells. 0 is no neighbour.
Links = NDArray[np.int32]

NEIGHBOURS, RAYS, GROUPS = len(DIRECTIONS), 4, 3
ROUTES = NEIGHBOURS + RAYS + GROUPS


def links_of(grid: Grid) -> Links:
    """A cell's groups are its patch of one colour, its figure of any colours, and the whole grid."""
    height, width = grid.shape
    cells = np.arange(grid.size)
    rows, columns = np.divmod(cells, width)
    links = [
        (dy * width + dx) * ((rows + dy >= 0) & (rows + dy < height) & (columns + dx >= 0) & (columns + dx < width))
        for dy, dx in DIRECTIONS
    ]
    for labels in (connected(grid, 1, False, False, True), connected(grid, 1, True, True, False)):
        _, firsts, groups = np.unique(labels.ravel(), return_index=True, return_inverse=True)
        links.append(firsts[groups] - cells)
    return np.stack([*links, -cells], axis=1).astype(np.int32)


# Unsigned indexes spare these loops a test for negative ones, and so they are vectorized.
@kernel
def mix(state: Matrix, links: Links, received: Matrix, winners: Links) -> None:
    """Fills `received` with each cell's state, then with the first channels of the state that comes by each route.

    A ray or a group sends its greatest value in each channel, or 0, and `winners` notes whose that was.
    """
    cells, width = state.shape
    message = (received.shape[1] - width) // ROUTES
    channels, far = np.uint64(message), np.uint64(width + NEIGHBOURS * message)
    for cell in range(cells):
        for channel in range(width):
            received[cell, channel] = state[cell, channel]
        for side in range(NEIGHBOURS):
            near, start = np.uint64(cell + links[cell, side]), np.uint64(width + side * message)
            is_there = np.float32(links[cell, side] != 0)
            for channel in range(channels):
                received[cell, start + channel] = is_there * state[near, channel]
        for channel in range(np.uint64(winners.shape[1])):
            received[cell, far + channel], winners[cell, channel] = 0, cells
    for route in range(RAYS + GROUPS):
        start = np.uint64(route * message)
        for place in range(cells):
            # Up and left come before a cell; down and right, after it.
            cell = cells - 1 - place if route < RAYS and route % 2 else place
            link = links[cell, route if route < RAYS else NEIGHBOURS + route - RAYS]
            if route < RAYS and not link:
                continue
            other = np.uint64(cell + link)
            receiver, sender = (np.uint64(cell), other) if route < RAYS else (other, np.uint64(cell))
            for channel in range(channels):
                sent, before = state[sender, channel], received[other, far + start + channel]
                winner = winners[other, start + channel]
                received[receiver, far + start + channel] = sent if sent > before else before
                winners[receiver, start + channel] = np.int32(sender) if sent > before else winner
    for cell in range(cells):
        for group in range(GROUPS):
            first, start = np.uint64(cell + links[cell, NEIGHBOURS + group]), np.uint64((RAYS + group) * message)
            for channel in range(channels):
                received[cell, far + start + channel] = received[first, far + start + channel]
                winners[cell, start + channel] = winners[first, start + channel]


@kernel
def unmix(grads: Matrix, links: Links, winners: Links) -> Matrix:
    """From the gradients of what was received to those of the state."""
    cells, message = len(grads), winners.shape[1] // (RAYS + GROUPS)
    width = grads.shape[1] - ROUTES * message
    channels, far = np.uint64(message), np.uint64(width + NEIGHBOURS * message)
    # What no cell sent goes to a spare last row.
    result = np.zeros((cells + 1, width), np.float32)
    for cell in range(cells):
        for channel in range(width):
            result[cell, channel] += grads[cell, channel]
        for side in range(NEIGHBOURS):
            near = np.uint64(cell + links[cell, side] if links[cell, side] else cells)
            start = np.uint64(width + side * message)
            for channel in range(channels):
                result[near, channel] += grads[cell, start + channel]
        for route in range(RAYS + GROUPS):
            start = np.uint64(route * message)
            for channel in range(channels):
                result[np.uint64(winners[cell, start + channel]), channel] += grads[cell, far + start + channel]
    return result[:cells]
