"""A market on which whole lots can be played in one call."""

from chain.market import Market
from chain.rules import RULES
from protocols import calls
from protocols.commitments import answer_commitment, bid_commitment
from protocols.grids import PackedGrid
from protocols.values import Amount

SALT = bytes(32)
RIGHT, WRONG, OTHER = (PackedGrid.from_rows([[colour]]) for colour in (1, 2, 3))
FUNDS = Amount(10**34)


def bid(*guesses, price=0):
    return calls.Bid(tuple(calls.Guess(*guess) for guess in guesses), Amount(price))


class Auction:
    def __init__(self, rules, agents, bounty=1_000_000):
        self.market = Market("test", RULES[rules])
        self.seats, self.bounty = tuple(agents), Amount(bounty)
        self.market.apply("requester", calls.Deposit(FUNDS), 0)
        for agent in agents:
            self.market.apply(agent, calls.RegisterAgent(FUNDS), 0)
            self.market.apply(agent, calls.Deposit(FUNDS), 0)

    def earned(self, account):
        return self.market.balances[account] - FUNDS

    def reputation(self, agent):
        return self.market.agents[agent].reputation

    def seal(self, bids, answer=RIGHT, hires=()):
        lot = self.market.next_lot
        terms = calls.PostTask(lot, self.bounty, SALT, answer_commitment(answer, SALT), self.seats, 5, 2, 2)
        self.market.apply("requester", terms, 0)
        for agent, helper, share_bps in hires:
            self.market.apply(agent, calls.Subcontract(lot, helper, share_bps), 0)
        for agent, made in bids.items():
            self.market.apply(agent, calls.PlaceBid(lot, bid_commitment("test", lot, agent, made, SALT)), 0)
        self.market.apply("requester", calls.CloseBids(lot), 0)
        return lot

    def play(self, bids, answer=RIGHT, hires=(), withheld=()):
        lot = self.seal(bids, answer, hires)
        for agent, made in bids.items():
            if agent not in withheld:
                self.market.apply(agent, calls.RevealBid(lot, made, SALT), 1)
        return self.market.apply("requester", calls.Settle(lot, answer, SALT), 3)
