def mirrored(grid):
    return [row[::-1] for row in grid]
