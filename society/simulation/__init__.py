"""The real broker and agents in one process, on a clock and a bus that a seed controls.

A `World` runs them on a `faulty_bus` and crashes them at random, while the `invariants` are checked at every step.
`trials` compares its results with those of the same run without faults.
"""
