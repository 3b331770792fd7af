"""Grids, tasks and their files, and the grid language."""

# Journals record this. It rises when a printed program would come to mean something else.
LANGUAGE_VERSION = 1
