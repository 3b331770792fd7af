"""A direct search for outputs that are built from parts of the input.

`search` takes each of the `goals`, which are the outputs less a last step, and has it read in several ways. `rows`
reads a sequence of copies or bars, and `tables` a cell for each object. `windows` finds it in the input. `products`
paints it from a few `regions` of the input, each brought to its size, and `fittings` piles parts up or fits them
together. Once the reading says which objects were used, `things` finds tests that choose them and numbers that
order them.
"""
