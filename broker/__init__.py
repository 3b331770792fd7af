"""The round state machine, the bus server, the journal and replay."""
