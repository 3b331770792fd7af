"""What every learner shares, whichever mind it has.

An upbringing (`upbringing`) says what a learner is trained on. Training (`mlp` for the small networks, `workers` to
use several cores) gives a dict of named arrays. That is kept in the user's cache under a hash of the curriculum and
the code (`cache`, `sources`), or in a labelled file that can be shipped (`weights`). Nothing here knows any mind.
"""
