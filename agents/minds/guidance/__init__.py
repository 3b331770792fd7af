"""The learned part of a searching mind.

A problem is summed up as a `sketch` of 137 numbers, and a program as a set of `tokens`. From a sketch, the
`networks` predict which tokens the solving program has, and which views are worth searching. `prior` turns the
first of these into an order on a search's candidates. Guidance only orders and prunes, so a mind with no networks
still works.
"""
