import os
import time


class Mirror:
    """A file named `wait` halts a child as it loads, since its confidence is not its founder's."""

    def __init__(self, confidence):
        self.confidence = confidence
        while confidence not in (0, 0.5) and os.path.exists("wait"):
            open("waiting", "w").close()
            time.sleep(0.02)

    def bid(self, task, context):
        mirrored = [row[::-1] for row in task["test"][0]["input"]]
        return [(mirrored, self.confidence)] if self.confidence else []
