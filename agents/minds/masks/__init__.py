"""A direct search for where things are drawn, as a chain of operations on masks.

An `atlas` lays the demonstrations out as one bitboard: once, or once for each object. `steps` are
the operations that a chain may take. `edits` scores every way of changing one step of a chain, and `climbing`
follows the best until none helps. `search` does so for each colour that the outputs gain, and has the cell rules
put the resulting layers together.
"""
