"""A run in the browser: served from its journal, or exported as one file."""
