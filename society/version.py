"""Which product this is."""

VERSION = "0.1.0"
PACKAGES = ("agents", "broker", "chain", "dsl", "protocols", "society")
