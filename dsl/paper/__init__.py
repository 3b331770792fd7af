"""The light-agents paper's 16 operations and the synthetic tasks made from them.

This is a small language of its own, apart from the grid language and with no compiled kernels. A program in
`operations` is a row of functions from grid to grid. `synthetic` draws one or two of them and random inputs, and
rejects a task that is not what its family stands for.
"""
