"""The broker's state machine. It has no I/O and no clock, so a live run, a resumed one and a check all run it.

`BrokerState` takes one event at a time, and queues instructions for its shell and announcements for the agents. It
keeps who is present in `Membership`, each task in flight in a `Round`, and the ledger's nonces in `LedgerCalls`.
On a chain, `overlap` says which rounds may move while calls are in flight.
A round may have an `Auction` of its work, and `Credibility` says whose claims count in it.
"""
