"""Societies × rules × budgets × seeds, from one file to one table.

`design` turns the file into a plan for each run, `sweeping` makes those that are missing, and `table` pools their
journals into a row for each cell.
"""
