"""Benchmarks: scores and speeds, which tests do not time."""
