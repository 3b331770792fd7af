"""Raising the core against pairs that a fit was not shown, from folders of pair lists.

`episodes` draws a few pairs of one rule and keeps them on disk, laid out for a fit. Each other module raises one
part of the meta-weights on them: `choices` the chooser and the channels' prices, `sources` the reader, `rates` the
learning rates, and `start` the network. `python -m tests.core.designs` compares them on tasks that are kept out.
"""
