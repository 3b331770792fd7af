"""Which product this is."""

from pathlib import Path

VERSION = "0.2.0"
PACKAGES = ("agents", "broker", "chain", "dsl", "protocols", "society")
# The folder that holds them.
ROOT = Path(__file__).parents[1]
