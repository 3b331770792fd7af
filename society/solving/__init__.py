"""Solving a task in the calling process, with no broker, no journal and no other process.

`in_process` builds the roster's solvers once and keeps them. For each task it gives them the jobs that a blind run
would, carries their hires, and ranks their bids by the same rules, so the attempts are the same.
"""
