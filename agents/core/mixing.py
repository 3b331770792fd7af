"""How cells hear each other: from their neighbours, along rows and columns, and within groups."""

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
VOICES = NEIGHBOURS + RAYS + GROUPS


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
def mix(state: Matrix, links: Links, heard: Matrix, speakers: Links) -> None:
    """Fills `heard` with each cell's state, then with the first channels of each voice's.

    A ray or a group speaks with its greatest value in each channel, or 0, and `speakers` notes whose that was.
    """
    cells, width = state.shape
    message = (heard.shape[1] - width) // VOICES
    channels, far = np.uint64(message), np.uint64(width + NEIGHBOURS * message)
    for cell in range(cells):
        for channel in range(width):
            heard[cell, channel] = state[cell, channel]
        for side in range(NEIGHBOURS):
            near, start = np.uint64(cell + links[cell, side]), np.uint64(width + side * message)
            is_there = np.float32(links[cell, side] != 0)
            for channel in range(channels):
                heard[cell, start + channel] = is_there * state[near, channel]
        for channel in range(np.uint64(speakers.shape[1])):
            heard[cell, far + channel], speakers[cell, channel] = 0, cells
    for voice in range(RAYS + GROUPS):
        start = np.uint64(voice * message)
        for place in range(cells):
            # Up and left come before a cell; down and right, after it.
            cell = cells - 1 - place if voice < RAYS and voice % 2 else place
            link = links[cell, voice if voice < RAYS else NEIGHBOURS + voice - RAYS]
            if voice < RAYS and not link:
                continue
            other = np.uint64(cell + link)
            listener, speaker = (np.uint64(cell), other) if voice < RAYS else (other, np.uint64(cell))
            for channel in range(channels):
                said, before = state[speaker, channel], heard[other, far + start + channel]
                who = speakers[other, start + channel]
                heard[listener, far + start + channel] = said if said > before else before
                speakers[listener, start + channel] = np.int32(speaker) if said > before else who
    for cell in range(cells):
        for group in range(GROUPS):
            first, start = np.uint64(cell + links[cell, NEIGHBOURS + group]), np.uint64((RAYS + group) * message)
            for channel in range(channels):
                heard[cell, far + start + channel] = heard[first, far + start + channel]
                speakers[cell, start + channel] = speakers[first, start + channel]


@kernel
def unmix(slopes: Matrix, links: Links, speakers: Links) -> Matrix:
    """From the slopes of what was heard to those of the state."""
    cells, message = len(slopes), speakers.shape[1] // (RAYS + GROUPS)
    width = slopes.shape[1] - VOICES * message
    channels, far = np.uint64(message), np.uint64(width + NEIGHBOURS * message)
    # What nobody said goes to a spare last row.
    result = np.zeros((cells + 1, width), np.float32)
    for cell in range(cells):
        for channel in range(width):
            result[cell, channel] += slopes[cell, channel]
        for side in range(NEIGHBOURS):
            near = np.uint64(cell + links[cell, side] if links[cell, side] else cells)
            start = np.uint64(width + side * message)
            for channel in range(channels):
                result[near, channel] += slopes[cell, start + channel]
        for voice in range(RAYS + GROUPS):
            start = np.uint64(voice * message)
            for channel in range(channels):
                result[np.uint64(speakers[cell, start + channel]), channel] += slopes[cell, far + start + channel]
    return result[:cells]
