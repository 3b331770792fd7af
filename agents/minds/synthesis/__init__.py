"""Ways of proposing whole grids, which the four searches share.

`enumeration` composes operations, cheapest first, and `novelty` lets it favour unusual results. `canvases` lists
first steps that reach the size which `output_sizes` predicts. Every proposal goes to a `candidate_pool`. That drops
repeats, compares the rest with the `goals` (the outputs, perhaps with an easy last step undone), and at the end
paints the nearest ones over each other by rules.
"""
