"""What is derived from events. Nothing here reads a file, so a live view and a replay show the same.

A `Recorder` gathers each round's events into a record. `RunHistory` adds the records up (`tally`) into a `summary`.
`tables` lays them out in rows, and `counterfactual` and `submissions` settle the same bids under other conditions.
"""
