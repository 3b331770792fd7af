"""Direct searches for outputs that are built from parts of the input.

`search` takes each of the `goals`, which are the outputs less a last step, and has it read in several ways. `rows`
reads a sequence of copies or bars, `tables` a cell for each object, `plans` a motif for each cell, and `slots` a
fixed picture that is coloured in. `windows` finds it in the input, `lines` finds the input's rows and columns in
it, and `collages` finds `regions` of the input in it. `products` paints it from a few regions, each brought to its
size, and `fittings` piles parts up or fits them together. Once a reading says which objects were used, `things`
finds tests that choose them and numbers that order them. `counterparts` is for panels that take after each other,
`pavings` for areas that are filled piece by piece, and `workspaces` lets other searches make a change that a last
step then cuts out or enlarges.
"""
