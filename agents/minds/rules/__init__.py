"""Learning decision lists: rules of the form "where these tests hold, do this", of which the first that applies
wins.

A fact is an expression with a value for every item, which is a cell (`cell_table`) or an object (`object_facts`).
`predicates` turns facts into thousands of yes-or-no tests, each a bitset over the items. `conjunctions` searches
those for the one best rule. `cell_rules` takes that rule, sets aside the cells that it covers, and repeats, and
`rule_list` turns the rules into a program with a description length. `revising` looks for shorter lists than
that greedy one. The objects mind learns its own lists from the same parts.
"""
