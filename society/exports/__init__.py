"""A run's journal as files for other tools and other people.

`files` writes the tables, a submission or the dashboard as one page. Nothing is at its place until it is whole.
"""
