"""The processes that a run starts, none of which outlives it.

A child lives as long as the pipe to it (`children`), so it ends even if its parent is killed. An `AgentProcess` is
one such child, and the `Supervisor` starts a roster's again when they crash. `hosting` does the same for the gate.
"""
