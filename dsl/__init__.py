"""Grids, tasks and their files, and the grid language.

The modules at this level read and write what users bring: grids, tasks, named sets and submissions. They load no
compiled code. The language is in layers above them, each of which imports only those before it: `language` has its
types, expressions and evaluation; `perception` finds objects and panels; `ops` declares the operations; `programs`
parses and runs whole programs; and `skills` and `generated` mine programs and make tasks from them. `kernels`
compiles their loops. `paper` is the light-agents paper's own small language.
"""

# Journals record this. It rises when a printed program would come to mean something else.
LANGUAGE_VERSION = 1
