import os
import time


class Buyer:
    """It finds the flip once it has bought the work that it `needs`. A file named `wait` halts it in round 4."""

    def __init__(self, needs, chance):
        self.needs, self.chance = needs, chance

    def work_offer(self, task, context):
        while context["round"] == 4 and context["bought"] > 15_000 and os.path.exists("wait"):
            open("waiting", "w").close()
            time.sleep(0.02)
        return {"sureness": 0.9} if context["bought"] >= self.needs else {"chance": self.chance}

    def bid(self, task, context):
        flipped = [row[::-1] for row in task["test"][0]["input"]]
        return [(flipped, 0.9)] if context["work"] >= self.needs else []
