"""Sharing work out over Dask, which is an optional extra. Only the functions that need it import it.

In a run, each built-in `agent` stays on this machine with its key, and sends its jobs to the workers (`thinking`).
`connecting` finds or starts the cluster, and checks that every worker has this very code.
"""
