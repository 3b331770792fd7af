"""Societies × rules × budgets × variations × seeds, from one file to its tables.

`design` turns the file into a plan for each run, `sweeping` makes those that are missing, and `table` pools their
journals into a row for each cell, and one for each agent in it.
"""
