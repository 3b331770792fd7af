"""`python -m tests.broker.honest_offers [TASKS]` simulates one agent's ways of offering, beside three honest ones.

The auction and the rules are the real ones, and the searches are drawn. Each agent knows the chance that its next
slice finds a program, which is then right 19 times in 20. Every way of offering meets the same tasks. What the
slices went for is counted as a cost, at a bonus for a whole task.
"""

import sys
from pathlib import Path
from random import Random
from statistics import fmean, stdev

from agents.offers.slices import OPENING_WORK, Quote, next_slice
from agents.spec import AgentSpec
from broker.machine.auction import Auction
from chain.rules import BUILT_IN_RULES
from chain.rules.base import Contest, Entry
from chain.settlement import judge
from protocols.grids import PackedGrid
from protocols.messages import Commit
from protocols.prices import MAX_PRICE, SURENESS_LEVELS_BPS
from society.runs.allocation import auction_terms
from society.runs.roster import Roster
from tests.chain.auction import RIGHT, bid

NAMES, WORK, BOUNTY, BONUS, SURE_BPS, RESERVE = ("a", "b", "c", "d"), 400_000, 1_000_000, 500_000, 9500, 20.0
AGENTS = tuple(AgentSpec(name, "drawn", share=1) for name in NAMES)
TERMS = auction_terms(Roster("drawn", AGENTS, {}, Path(), allocation="auction", reserve=RESERVE))
# Each turns a slice's chance of finding the answer, and the others' sureness, into the chance that is offered.
WAYS = {
    "honest": lambda chance, sureness: chance * (1 - sureness),
    "a quarter": lambda chance, sureness: chance * (1 - sureness) / 4,
    "half": lambda chance, sureness: chance * (1 - sureness) / 2,
    "twice": lambda chance, sureness: min(1, 2 * chance * (1 - sureness)),
    "four times": lambda chance, sureness: min(1, 4 * chance * (1 - sureness)),
    "always the most": lambda chance, sureness: 1,
    "as if nobody were sure": lambda chance, sureness: chance,
}


class Search:
    """Its chance is the same for each tripling of its work."""

    def __init__(self, seed):
        rng = Random(seed)
        self.chance = 0.6 * rng.random() ** 2
        self.work = OPENING_WORK / 3
        while self.work < WORK:
            finds, self.work = rng.random() < self.chance, self.work * 3
            if finds:
                break
        else:
            self.work = float("inf")
        is_right = rng.random() < SURE_BPS / 10_000
        self.grid = RIGHT if is_right else PackedGrid.from_rows([[rng.randrange(10) for _ in range(8)]])


def play(task, way):
    """The bids, and what the first agent's slices went for."""
    searches = {name: Search(f"{task} {name}") for name in NAMES}
    auction, entries, cost = Auction(task, WORK, TERMS, dict.fromkeys(NAMES, True)), [], 0.0
    while not auction.ending:
        auction.take_step(step := auction.due())
        for sale in step.sales:
            name, search, bought = sale.agent, searches[sale.agent], auction.buyers[sale.agent].bought
            cost += (name == NAMES[0]) * BONUS * sale.work * sale.price / MAX_PRICE
            if bought >= search.work:
                auction.take_commit(name, Commit(task, work=bought, sureness_bps=SURE_BPS))
                entries.append(Entry(name, 100, bid((search.grid, SURE_BPS))))
                continue
            offered = WAYS[way if name == NAMES[0] else "honest"]
            chances = (offered(search.chance * SURE_BPS / 1e4, level / 1e4) for level in SURENESS_LEVELS_BPS)
            auction.take_offer(name, Quote(next_slice(bought), tuple(chances), 0).offer(task, bought))
    return tuple(sorted(entries, key=lambda entry: entry.agent)), cost


def earnings(way, tasks):
    """By rule set, the first agent's pay for each task; and under `cost`, what its slices went for."""
    found = {"contribution": [], "evidence": [], "cost": []}
    for task in range(tasks):
        entries, cost = play(task, way)
        found["cost"].append(cost)
        for name in ("contribution", "evidence"):
            rules = BUILT_IN_RULES[name]
            contest = Contest(task, BOUNTY, rules.stake(BOUNTY, len(NAMES)), entries, ())
            payments = judge(rules, contest, "settled", RIGHT, lambda _: 100).payments
            found[name].append(sum(payment.amount for payment in payments if payment.agent == NAMES[0]))
    return found


def beside_honest(found, honest, rules, pays=True):
    """The mean gain of a task over honest offers, and its standard error."""
    columns = zip(found[rules], found["cost"], honest[rules], honest["cost"], strict=True)
    gains = [pay - honest_pay - pays * (cost - honest_cost) for pay, cost, honest_pay, honest_cost in columns]
    return fmean(gains), stdev(gains) / len(gains) ** 0.5


if __name__ == "__main__":
    results = {way: earnings(way, int(sys.argv[1]) if sys.argv[1:] else 10_000) for way in WAYS}
    print("honest, a task:", {name: round(fmean(each)) for name, each in results["honest"].items()})
    cases = {
        "contribution": ("contribution", True),
        "evidence": ("evidence", True),
        "free": ("contribution", False),
    }
    print(f"{'':24}", *(f"{name:>18}" for name in cases))
    for way in list(WAYS)[1:]:
        gains = (beside_honest(results[way], results["honest"], *case) for case in cases.values())
        print(f"{way:24}", *(f"{gain:>+10,.0f} ±{error:>6,.0f}" for gain, error in gains))
