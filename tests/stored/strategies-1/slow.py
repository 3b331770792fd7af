import os
import time


def solve(task, asked=[]):
    """Waits in its fourth round until there is a file named go."""
    asked.append(task)
    while len(asked) > 3 and not os.path.exists("go"):
        time.sleep(0.02)
