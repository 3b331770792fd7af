"""Actions whose parameters are computed for each object, and are read backwards from the outputs.

`targets` lists what the outputs show that is still unexplained: rectangles, and copies of the input's objects.
`frames` lists the ways in which objects may face and be paired, with the numbers that are known of each, and
`terms` the formulas over those. `matching` finds formulas that take the objects to the targets, and `proposals`
writes them as actions, which `agents.minds.objects.rules` judges like any others. `series` and `tables` read
repeated copies, and moves that each kind of object has for itself.
"""
