"""One run, from a user's options to the files that it leaves.

`RunOptions` are checked into a `Plan`, with its `roster` and tasks. The `Launcher` locks the folder, stores the
plan, serves the broker in a thread and supervises the agents' processes. `resume` starts from the stored plan
instead, and the broker then takes its state from the journal.
"""
