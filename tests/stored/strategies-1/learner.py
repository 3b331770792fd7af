"""An agent that learns from results: it bids a mind's grids, as surely as such bids have proved right.

society attach runs/mine --name learner --solver examples/gallery/learner.py:Learner --mind mixed
"""


class Learner:
    def __init__(self, bins=5):
        # For each band of the mind's own confidence: the bids made, and those that were right. One of two at first.
        self.record = [[2, 1] for _ in range(bins)]
        self.waiting = {}

    def bid(self, task, context):
        if not context["candidates"]:
            return None
        best = context["candidates"][0]
        band = min(int(best["confidence"] * len(self.record)), len(self.record) - 1)
        self.waiting[context["round"], context["test"]] = band, best["grid"]
        made, right = self.record[band]
        return {
            "guesses": [(best["grid"], right / made)],
            "explanations": [f"{right} of {made} such bids were right"],
        }

    def settled(self, result):
        band, grid = self.waiting.pop((result["round"], result["test"]), (None, None))
        if grid and result["answer"]:
            self.record[band][0] += 1
            self.record[band][1] += grid == result["answer"]

    def save(self):
        return self.record, self.waiting

    def restore(self, state):
        self.record, self.waiting = state
