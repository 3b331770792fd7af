"""The shell around the state machine: sockets, clocks, the ledger and the answers.

`Broker` reads requests from the `bus`, turns them and missed deadlines (`liveness`, `pacer`) into events, and has
the `requester` carry out each instruction. It commits the journal before it sends anything. Guests on other
machines reach the bus only through the `gate`, which is a process of its own.
"""
