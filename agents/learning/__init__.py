"""What every learner shares, whichever mind it has.

An upbringing (`upbringing`) says what a learner is trained on. It may name the user's own tasks (`training_tasks`)
and weights to start from (`training_inputs`). Training (`mlp` for the small networks, `workers` to use several
cores) gives a dict of named arrays. That is kept in the user's cache under a hash of the curriculum, those inputs
and the code (`cache`, `sources`), or in a labelled file that can be shipped (`weights`). Nothing here knows any
mind.
"""
