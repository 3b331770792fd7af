"""Skills: runs of steps that recur in solutions, as named operations with parameters.

`skill` is the stored form: a program's text with blanks. `mining` finds skills in solved tasks, and `parsing` fills
in a skill's blanks and checks the result, since a library may have come from anyone. A program uses a skill through
the `skill` operation, which spells out its steps, so it runs without the library.
"""
