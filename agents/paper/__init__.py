"""The light-agents paper's learner, kept as published: a learned prior over 16 operations."""
