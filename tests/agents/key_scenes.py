"""Puzzles whose grids each state their own rule. A scene takes a random generator, and gives a pair of grids."""

import numpy as np

SHAPES = [
    np.array([[int(cell) for cell in row] for row in rows.split(";")], np.uint8)
    for rows in (
        "010;111;010",
        "111;010;010",
        "100;100;111",
        "101;111;101",
        "110;011;010",
        "111;101;101",
        "110;111;011",
    )
]
GREY = 5


def palette(rng):
    return rng.permutation([1, 2, 3, 4, 6, 7, 8, 9]).tolist()


def blank(rng, least=19):
    return np.zeros(rng.integers(least, least + 4, 2), np.uint8)


def free_box(rng, taken, height, width, gap=1):
    """A box that is clear of the taken cells, and is then taken."""
    for _ in range(10_000):
        top, left = (
            rng.integers(gap, len(taken) - height - gap + 1),
            rng.integers(gap, len(taken.T) - width - gap + 1),
        )
        if not taken[top - gap : top + height + gap, left - gap : left + width + gap].any():
            taken[top : top + height, left : left + width] = 1
            return np.s_[top : top + height, left : left + width]
    raise AssertionError("the scene has no room")


def scatter(rng, before, patches, taken=None, gap=1):
    """Draws each pair of patches at a free place, of the input and of an output that was like it."""
    after, taken = before.copy(), before.copy() if taken is None else taken
    for old, new in patches:
        box = free_box(rng, taken, *old.shape, gap)
        before[box], after[box] = old, new
    return before, after


def divided(rng, depth):
    """A grid with a grey line under its key, and the cells that the key takes."""
    before = blank(rng)
    before[depth] = GREY
    taken = before.copy()
    taken[:depth] = 1
    return before, taken


def some_shapes(rng, count):
    return [SHAPES[index] for index in rng.permutation(len(SHAPES))[:count]]


def colour_pairs(rng):
    before, colours = blank(rng), palette(rng)
    before[:3, :2] = pairs = np.reshape(colours[:6], (3, 2))
    shapes = zip(some_shapes(rng, 5), [*pairs, pairs[0], pairs[1]], strict=True)
    return scatter(rng, before, [(shape * old, shape * new) for shape, (old, new) in shapes])


def spaced_pairs(rng):
    (before, taken), pairs = divided(rng, 5), np.reshape(palette(rng)[:6], (3, 2))
    before[1:4:2, 2:11:4] = pairs.T
    shapes = zip(some_shapes(rng, 4), [*pairs, pairs[0]], strict=True)
    return scatter(rng, before, [(shape * old, shape * new) for shape, (old, new) in shapes], taken)


def shape_to_colour(rng):
    (before, taken), entries = divided(rng, 5), list(zip(some_shapes(rng, 3), palette(rng), strict=False))
    for place, (shape, colour) in enumerate(entries):
        before[1:4, 1 + 5 * place : 4 + 5 * place] = shape * colour
    turned = [(np.rot90(shape, rng.integers(4)), colour) for shape, colour in [*entries, entries[0]]]
    return scatter(rng, before, [(shape * GREY, shape * colour) for shape, colour in turned], taken)


def labelled_shapes(rng):
    """The key's shapes are grey too, and a dot beside each has its colour."""
    (before, taken), entries = divided(rng, 5), list(zip(some_shapes(rng, 3), palette(rng), strict=False))
    for place, (shape, colour) in enumerate(entries):
        before[:3, 1 + 6 * place : 4 + 6 * place], before[3, 2 + 6 * place] = shape * GREY, colour
    return scatter(rng, before, [(shape * GREY, shape * colour) for shape, colour in [*entries, entries[1]]], taken)


def holes_to_colour(rng):
    before, patches = blank(rng, 22), []
    for row, (holes, colour) in enumerate(zip(rng.permutation(3) + 1, palette(rng), strict=False)):
        before[2 * row, :holes] = colour
        shape = np.ones((rng.integers(3, 5), 2 * holes + rng.integers(1, 3)), np.uint8)
        shape[1, 1 : 2 * holes : 2] = 0
        patches += [(each * GREY, each * colour) for each in (shape, shape.T)[: 1 + (holes < 3)]]
    return scatter(rng, before, patches)


def colour_to_stamp(rng):
    (before, taken), patches = divided(rng, 5), []
    for place, (shape, colour) in enumerate(zip(some_shapes(rng, 3), palette(rng), strict=False)):
        shape = shape | np.pad(np.uint8([[1]]), 1)
        before[1:4, 1 + 5 * place : 4 + 5 * place] = shape * colour
        patches += [(np.pad(np.uint8([[colour]]), 1), shape * colour)] * (1 + (place == 0))
    return scatter(rng, before, patches, taken)


def worked_examples(rng):
    colours, patches = palette(rng), []
    for centre, ring in (colours[:2], colours[2:4]):
        whole = np.where(rng.random((3, 3)) < 0.7, ring, 0).astype(np.uint8)
        whole[0, 0] = whole[2, 2] = ring
        whole[1, 1] = centre
        patches += [(whole, whole), *[(whole * (whole == centre), whole)] * rng.integers(1, 3)]
    return scatter(rng, blank(rng, 22), patches, gap=2)


def rings_from_strip(rng):
    before, colours = blank(rng), palette(rng)[:4]
    before[0, :4] = colours
    patches = []
    for height, width in (rng.integers(7, 9, 2), rng.integers(4, 6, 2)):
        rows, columns = np.indices((height, width))
        depth = np.minimum.reduce([rows, columns, rows[::-1], columns[:, ::-1]])
        patches.append((np.full(depth.shape, GREY), np.take(colours, depth)))
    taken = before.copy()
    taken[:, 9:11] = 1
    taken[9:, :9] = 0
    return scatter(rng, np.pad(before, ((0, 0), (0, 3))), patches, np.pad(taken, ((0, 0), (0, 3))))


def order_of_objects(rng):
    """The strip colours the bars from the longest to the shortest."""
    before, colours = blank(rng, 16), palette(rng)[:4]
    before[0, :4] = colours
    bars = [np.ones((1, length), np.uint8) for length in sorted(rng.permutation(7)[:4] + 2, reverse=True)]
    return scatter(rng, before, [(bar * GREY, bar * colour) for bar, colour in zip(bars, colours, strict=True)])


def map_of_panels(rng):
    """A small map in the first panel colours the mark in each of the others."""
    side, colours = rng.integers(4, 6), rng.choice(palette(rng), (3, 3))
    before = np.zeros((3 * side + 2, 3 * side + 2), np.uint8)
    before[side :: side + 1] = before[:, side :: side + 1] = GREY
    before[:3, :3] = colours
    after = before.copy()
    for (row, column), colour in list(np.ndenumerate(colours))[1:]:
        after[row * (side + 1) :, column * (side + 1) :][:side, :side] = colour
    return before, after


def listed_colours_go(rng):
    (before, taken), colours = divided(rng, 2), palette(rng)
    before[0, 1:6:2] = colours[:3]
    shapes = zip(some_shapes(rng, 6), colours[1:], strict=False)
    return scatter(
        rng, before, [(shape * each, shape * each * (each not in colours[:3])) for shape, each in shapes], taken
    )


def shown_shape_is_marked(rng):
    before, shapes = blank(rng), some_shapes(rng, 3)
    before[:5, :5], before[1:4, 1:4] = np.pad(np.zeros((4, 4)), (0, 1), constant_values=GREY), 0
    before[:3, :3] = shapes[0] * 8
    taken = before.copy()
    taken[:5, :5] = 1
    return scatter(rng, before, [(shapes[at] * 8, shapes[at] * (8 if at else 2)) for at in (0, 0, 1, 1, 2)], taken)


def frames_from_pairs(rng):
    before, pairs = blank(rng, 22), np.reshape(palette(rng)[:4], (2, 2))
    before[:2, :2] = pairs
    shapes = zip(some_shapes(rng, 4), [*pairs, *pairs], strict=True)
    framed = [(np.pad(shape * old, 1), np.pad(shape * old, 1, constant_values=new)) for shape, (old, new) in shapes]
    return scatter(rng, before, framed)


def stripes_from_strip(rng):
    before, colours = blank(rng, 12), palette(rng)[: rng.integers(2, 5)]
    before[0, : len(colours)], before[1] = colours, GREY
    after = before.copy()
    after[2:] = np.resize(colours, len(before) - 2)[:, np.newaxis]
    return before, after


def labelled_stamps(rng):
    """The key's shapes are grey, and are drawn in the colour of the dot below each."""
    (before, taken), patches = divided(rng, 6), []
    for place, (shape, colour) in enumerate(zip(some_shapes(rng, 3), palette(rng), strict=False)):
        shape = shape | np.pad(np.uint8([[1]]), 1)
        before[:3, 1 + 6 * place : 4 + 6 * place], before[4, 2 + 6 * place] = shape * GREY, colour
        patches += [(np.pad(np.uint8([[colour]]), 1), shape * colour)] * (1 + (place == 0))
    return scatter(rng, before, patches, taken)


def only_the_workspace(rng):
    """The output leaves the key out."""
    before, after = shape_to_colour(rng)
    return before, after[6:].copy()


def beads_are_reversed(rng):
    before, colours, place = blank(rng, 12), rng.choice(palette(rng), rng.integers(7, 11)), np.array([1, 1])
    after = before.copy()
    for old, new in zip(colours, colours[::-1], strict=True):
        before[tuple(place)], after[tuple(place)] = old, new
        place[rng.integers(2)] += 1
    return before, after


def nested_frames(rng):
    """The strip colours the frames from the outside in."""
    before, colours = blank(rng, 22), palette(rng)[:3]
    before[0, :3] = colours
    after, (top, left), (bottom, right) = before.copy(), (1, 1), before.shape
    for colour in colours:
        top, left, bottom, right = np.array([top, left, bottom, right]) + rng.integers(2, 4, 4) * [1, 1, -1, -1]
        for grid, ink in ((before, GREY), (after, colour)):
            grid[top:bottom, left:right] = ink
            grid[top + 1 : bottom - 1, left + 1 : right - 1] = 0
    return before, after


def rooms_by_their_walls(rng):
    """Each box is filled with the colour that the key pairs with its own."""
    before, pairs, patches = blank(rng, 22), np.reshape(palette(rng)[:6], (3, 2)), []
    before[-2:, :3] = pairs.T
    for wall, inside in pairs:
        room = np.zeros(rng.integers(2, 5, 2), np.uint8)
        patches.append(tuple(np.pad(room + ink, 1, constant_values=wall) for ink in (0, int(inside))))
    return scatter(rng, before, patches)


def stretched_shapes(rng):
    (before, taken), entries = divided(rng, 4), list(zip(some_shapes(rng, 3), palette(rng), strict=False))
    before, taken = (np.pad(each, (0, 5), "edge") for each in (before, taken))
    for place, (shape, colour) in enumerate(entries):
        before[:3, 1 + 5 * place : 4 + 5 * place] = shape * colour
    large = [(shape.repeat(2, 0).repeat(rng.integers(1, 3), 1), colour) for shape, colour in entries]
    return scatter(rng, before, [(shape * GREY, shape * colour) for shape, colour in large], taken)


def panels_take_patterns(rng):
    """A dot in a panel calls for the pattern of its colour from the first row."""
    colours, before = palette(rng)[:3], np.zeros((15, 11), np.uint8)
    before[3::4] = before[:, 3::4] = GREY
    patterns = [
        (shape | np.pad(np.uint8([[1]]), 1)) * ink for shape, ink in zip(some_shapes(rng, 3), colours, strict=True)
    ]
    after = before.copy()
    for row, column in np.ndindex(4, 3):
        index, box = rng.integers(3) if row else column, np.s_[4 * row : 4 * row + 3, 4 * column : 4 * column + 3]
        after[box] = patterns[index]
        before[box] = np.pad(np.uint8([[colours[index]]]), 1) if row else patterns[index]
    return before, after


def pairs_in_turn(rng):
    """The second pair changes what the first has made."""
    before, (first, second, third, fourth, fifth) = blank(rng), palette(rng)[:5]
    before[:3, :2] = [[first, second], [second, third], [fourth, fifth]]
    shapes = zip(some_shapes(rng, 3), [(first, third), (second, third), (fourth, fifth)], strict=True)
    return scatter(rng, before, [(shape * old, shape * new) for shape, (old, new) in shapes])


def sides_from_the_border(rng):
    """A box's sides take the colours of the grid's."""

    def framed(shape, colours):
        grid = np.zeros(shape, np.uint8)
        grid[0, 1:-1], grid[-1, 1:-1], grid[1:-1, 0], grid[1:-1, -1] = colours
        return grid

    colours, shapes = palette(rng)[:4], rng.integers(4, 7, (2, 2))
    boxes = [(framed(shape, [GREY] * 4), framed(shape, colours)) for shape in shapes]
    return scatter(rng, framed(blank(rng).shape, colours), boxes)


def copies_from_pairs(rng):
    """Each shape has a copy below it, in the colour that is paired with its own."""
    before, pairs = blank(rng, 26), np.reshape(palette(rng)[:4], (2, 2))
    before[:2, :2] = pairs
    patches = []
    for shape, (old, new) in zip(some_shapes(rng, 3), [*pairs, pairs[0]], strict=True):
        shape = shape[: rng.integers(2, 4)].repeat(rng.integers(1, 3), 1)
        patches.append(tuple(np.vstack([shape * old, shape * ink, shape * 0]) for ink in (0, new)))
    return scatter(rng, before, patches, gap=2)


def puzzle(scene, seed=0):
    """Three demonstrations and a test."""
    return [scene(np.random.default_rng([seed, index])) for index in range(4)]
