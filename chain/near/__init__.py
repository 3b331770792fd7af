"""The market on NEAR: the shipped contract, and all that talks to it.

`transactions` are signed by a `wallet`, or by agents themselves, and sent over `rpc`. The `operator` sets up the
accounts, `ledger` puts it all behind the broker's interface, and `audit` compares a journal with the chain.
"""
