"""Solvers that users bring: a Python function, a command or a finished submission."""
