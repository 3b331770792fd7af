"""The light-agents paper's learner, kept as published: a learned prior over 16 operations.

`features` describes a puzzle's first demonstration in 64 numbers, and `prior` trains a network on synthetic pairs
to say from those which operations made it. The `learner` tries the likeliest operations alone and in pairs, and
bids the first program that fits, with a fixed confidence. `subjects` are the paper's hard-coded agents, which learn
nothing.
"""
