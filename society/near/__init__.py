"""A user's side of NEAR.

`settings` says which network and market are meant, and `connect` reaches them with the key that `credentials`
finds. `payouts` quotes the earnings in other assets. py-near is slow to import, so other packages import `connect`
only when a run is on NEAR.
"""
