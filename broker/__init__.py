"""The broker: it posts tasks, carries bids to the ledger, and records everything that happens.

Everything is an event (`events`). `machine` decides what each event leads to, and does no I/O. `server` feeds it
from sockets and clocks, and carries out its instructions. `journal` stores the events and checks them, and
`reports` derives from them all that users are shown. `rule_choice` loads the rules that a user names.
"""
