"""Operations and facts that users add to the grid language.

The decorators of `operations` turn a plain function into a `Declaration`, reading its `parameters` from its
annotations. `declarations` holds which of those are in use, so that one run's never reach another. A search calls
a user's function only through its `guard`, which keeps faults and bad values away from the kernels. Finding and
loading the files is left to `agents.registry.plugins`, since a file may declare minds too.
"""
