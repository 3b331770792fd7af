"""Societies × rules × budgets × seeds, from one file to one table."""
