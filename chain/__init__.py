"""The market: its rules, its state machine and the ledgers that run it."""
