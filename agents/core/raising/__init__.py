"""Raising the core against pairs that a fit was not shown.

`episodes` draws a few pairs of one rule. In `trials`, two fits learn some of them and are scored on the rest. From
the trials, `pipeline` moves the hyperparameters, `choices` trains the chooser and the prices, and the facts' use is
counted. Last, `vote` fits the vote to whole puzzles. `network` raises the starting network, where a curriculum
asks.
"""
