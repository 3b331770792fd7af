"""One file for each command: its flags, and what it prints.

A command checks its flags, calls the package that does the work, and prints through `terminal`. `cli` imports only
the command that is asked for, and turns its errors into one line and an exit status.
"""
