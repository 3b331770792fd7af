"""Agents that outlast a run.

A `member` is one agent with all that it would pass on, and `mutation` makes a child from one. `society_folder` is
the format in which a society is saved. The broker decides who is born and who dies, and `society.runs.generations`
starts and stops their processes.
"""
