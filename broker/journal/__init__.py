"""The journal: a run's events in SQLite, chained by hashes and signed.

`store` writes and reads the rows. `verify` runs the state machine and a fresh ledger over them while `signatures`
are checked, and `verify_nested` does so for inner societies. `Replay` is what users read a journal through.
"""
