"""Benchmarks: the scores and speeds that tests do not time.

Each module makes real runs and returns rows, which its `bench` command prints. `bare` is the bus with nothing of
ours on it, which the bus's speed is compared with.
"""
