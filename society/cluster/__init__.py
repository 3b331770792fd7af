"""Sharing work out over Dask, which is an optional extra. Only the functions that need it import it."""
