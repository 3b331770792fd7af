"""What a mind is built on.

`kind` is the record that any mind gives to the registry. For a mind that searches the grid language, `searching`
makes that record from the mind's search, and `mind` is the solver that runs the search within a budget. Only `mind`
needs Numba, so the other two can be imported by a process that merely reads upbringings.
"""
