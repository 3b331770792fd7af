"""A user's side of NEAR.

`settings` says which network and market are meant, and `connect` reaches them with the user's key. `run` checks
what a run may cost and makes its ledger. `payouts` quotes the earnings in other assets. py-near is slow to import,
so other packages import `connect` and `run` only when a run is on NEAR.
"""
