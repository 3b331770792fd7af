"""The market on NEAR: the shipped contract, and all that talks to it.

`transactions` are signed by a `wallet`, or by agents themselves, kept in an `outbox`, and sent by `rpc` over a
throttled `transport`. The `operator` sets up the accounts, and `ledger` puts it all behind the broker's interface.
`costs` and `timing` say beforehand what a run needs, and `audit` compares its journal with the chain.
"""
