"""Grids, tasks and their files, and the grid language."""
