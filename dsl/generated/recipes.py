"""The steps that generated tasks are made of. A `$` name is filled in once for each task."""

from dsl.generated import scenes

CHOICES = {
    "axis": ("down", "right"),
    "side": ("up", "down", "left", "right"),
    "quarters": ("1", "2", "3"),
    "outline": ("'halo'", "'side_halo'", "'outer_corners'", "'frame'"),
}

WHOLE_GRID_STEPS = (
    "flip(input, $axis)",
    "rotate(input, $quarters)",
    "fall(input, $side)",
    "roll(input, $side)",
    "crop(input)",
    "compact(input)",
    "squeeze(input)",
    "pad(input)",
    "scale(input, 2)",
    "unfold(input, $side)",
    "half(input, $side)",
    "without(input, $old)",
    "smear(input, $side)",
    "grow(input, 'sides')",
    "with_image(input, $axis)",
    "exchanged(input)",
)

NARROW_STEPS = {
    "geometry": (
        "flip(input, $axis)",
        "rotate(input, $quarters)",
        "fall(input, $side)",
        "roll(input, $side)",
        "shift(input, $side)",
        "crop(input)",
        "half(input, $side)",
    ),
    "resizing": (
        "compact(input)",
        "squeeze(input)",
        "pad(input)",
        "scale(input, 2)",
        "unfold(input, $side)",
        "unfold_on_edge(input, $side)",
        "distinct(input)",
    ),
}

_BLANK = "equal(input, 0)"
CELL_STEPS = tuple(
    f"stack(where({test}, {colour}), input)"
    for test, colour in (
        (f"every({_BLANK}, has(palette(around(input, 'ring')), $old))", "$new"),
        (f"every({_BLANK}, equal(neighbour(input, $side), $old))", "$new"),
        (_BLANK, "first(look(input, $side))"),
        (f"every({_BLANK}, has(seen(look(input, $side)), $old))", "$new"),
        ("equal(alike_count(around(input, 'sides')), 0)", "0"),
        ("every(coloured(input), at_least(alike_count(around(input, 'sides')), 3))", "$new"),
        (_BLANK, "flip(input, $axis)"),
        (f"every({_BLANK}, equal(how_far(nearest(input, 'sides')), 2))", "its_colour(nearest(input, 'sides'))"),
    )
)

_FIGURES = "objects(input, 'figures')"
_LARGEST = f"equal(rank_down(measure({_FIGURES}, 'size')), 0)"
_OF_COLOUR = f"equal(colour_of({_FIGURES}, 'main'), $old)"
_GOING = f"all_go({_FIGURES}, $side)"
_SLID = f"relocated({_FIGURES}, slide({_FIGURES}, {_GOING}, 'until_blocked'))"
OBJECT_STEPS = (
    f"stack(draw(behind(inked(chosen(shape({_FIGURES}, $outline), {_LARGEST}), $new), input)), input)",
    f"stack(draw(behind(inked(chosen(shape({_FIGURES}, $outline), {_OF_COLOUR}), $new), input)), input)",
    f"stack(draw(inked(chosen(shape({_FIGURES}, 'body'), {_LARGEST}), $new)), input)",
    f"stack(draw(behind(inked(shape({_FIGURES}, 'box'), $new), input)), input)",
    f"stack(draw(inked(chosen(beam({_FIGURES}, {_GOING}, 'body', 'blocked', 'one'), {_OF_COLOUR}), $new)), input)",
    f"stack(draw(behind(link({_FIGURES}, partner({_FIGURES}, 'largest'), 'across_first'), input)), input)",
    f"stack(draw(chosen({_SLID}, {_OF_COLOUR})), input)",
)

# Each with the scene that it needs.
OPENING_STEPS = (
    ("mend(unknown(input, 9), 'mirrors')", scenes.damaged_mirror),
    ("unfold(input, $side)", scenes.small_shapes),
    ("mosaic(input, '01;23')", scenes.small_shapes),
    ("tile(input, 1, 2)", scenes.small_shapes),
    ("flip(input, $axis)", scenes.shapes),
    ("rotate(input, 2)", scenes.shapes),
    ("fall(input, $side)", scenes.shapes),
    ("with_image(input, $axis)", scenes.shapes),
)
