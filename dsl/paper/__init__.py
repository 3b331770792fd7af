"""The light-agents paper's 16 operations and the synthetic tasks made from them."""
