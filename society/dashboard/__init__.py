"""A run in the browser: served from its journal, or exported as one file.

A `Follower` reads a journal as it grows and keeps a `Brief` of each settled round, which a long run also leaves in
its index. `Site` answers all that the page can ask: the briefs, one whole round, a `comparison` with another run,
and a program's steps, which the `stepper` gets from a child process. The `server` gives those answers over HTTP and
adds the `playground` with its `uploads`; `document` packs the same answers into one HTML file. `process` serves
beside a live run, and `waiting` tells whether a run is there. The page itself is plain JavaScript modules in
`page/`, starting at `main.js`. It draws every chart from the briefs, and an ended run's totals from its summary.
"""
