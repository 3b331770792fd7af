"""An agent that asks a little less than the cheapest rival who was right. Only `paper` rules have prices.

society run synthetic:geometry --society examples/gallery/undercutter.toml --rules paper
"""


class Undercutter:
    def __init__(self, margin=0.02):
        self.margin = margin
        self.name = self.price_to_beat = None

    def bid(self, task, context):
        self.name = context["name"]
        price = (self.price_to_beat or context["bounty"]) * (1 - self.margin)
        return {"guesses": context["candidates"], "price": max(1, price)}

    def settled(self, result):
        prices = [bid["price"] for bid in result["bids"] if bid["right"] and bid["agent"] != self.name]
        self.price_to_beat = min(prices, default=self.price_to_beat)
