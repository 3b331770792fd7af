"""What there is to see in a grid. Colour 0 is the background.

`segments` has the ways of cutting a grid into objects, each of which gives a label for every cell. `objects`
measures all the labelled objects in one pass, into a table that operations and minds read. `panels` finds the
rectangles between lines that cross the whole grid. Nothing here is an operation: `dsl.ops` builds those on it.
"""
