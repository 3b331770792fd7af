"""The real broker and agents in one process, on a clock and a network that a seed controls."""
