"""The typed grid language: its values, its expressions, and running and printing them."""
