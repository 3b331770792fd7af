"""`python run_society.py …` is `society …`; with no arguments it is `society run`."""

import sys

from society.cli import main

if __name__ == "__main__":
    main(sys.argv[1:] or ["run"])
