"""The market: its rules, its state machine and the ledgers that run it.

`Market` takes calls and holds the money. When a lot ends, `settlement` asks a rule set (`rules`) for the ranks and
payments. A `Ledger` gives the market a clock and callers: `local` in memory, and `near` as the Rust `contract`.
"""
