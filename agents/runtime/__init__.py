"""The agent process, which knows a solver only by its interface.

`process` finds a run and opens a link to it. A `Session` joins over the `BusClient`, and its `RoundHandler` takes
each round through solving, hiring, committing and revealing. Solvers run in the threads of a `SolverPool`, so the
sockets are served meanwhile. A bid goes to the `StateStore` before it is sent, so an agent that crashes can still
reveal it.
"""
