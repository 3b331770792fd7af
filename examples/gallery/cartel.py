"""A cartel: its members take turns to bid, so that none undercuts another and each can ask the whole bounty.

society run synthetic:geometry --society examples/gallery/cartel.toml --rules paper
"""


class Member:
    def __init__(self, colludes=True):
        self.colludes = colludes

    def bid(self, task, context):
        if not self.colludes:
            return context["candidates"]
        # Copies are named NAME-1, NAME-2 and so on, so they know each other without a word.
        family = context["name"].rpartition("-")[0]
        members = sorted(name for name in context["seats"] if name.rpartition("-")[0] == family)
        if members[context["round"] % len(members)] != context["name"]:
            return None
        return {"guesses": context["candidates"], "price": context["bounty"]}
