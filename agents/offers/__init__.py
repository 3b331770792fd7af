"""How an agent prices its next slice of work in the auction.

`slices` says how large a slice is and what a quote for one holds. Each mind has a `network` that reads the
`features` of its search so far, and `network_file` stores those of a society together. To raise them, `recording`
runs the minds on puzzles slice by slice, and `fitting` learns from those records. `buyers` gives an agent's process
its `purchase` of each job.
"""
