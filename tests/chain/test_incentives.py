"""Simulations under `evidence`. Each strategy meets the same lots and the same rivals."""

import random

from protocols.grids import PackedGrid
from tests.chain.auction import RIGHT, Auction, bid

LOTS = 2000


def wrong_grid(rng):
    return PackedGrid.from_rows([[rng.randrange(10) for _ in range(8)]])


def calibrated_guess(rng):
    chance = rng.uniform(0.05, 0.8)
    return RIGHT if rng.random() < chance else wrong_grid(rng), round(10_000 * chance)


def simulate(strategy="honest", guesser=False):
    auction = Auction("evidence", ["guesser", "rival-1", "rival-2", "solver"])
    rng, guesser_rng, solved = random.Random(0), random.Random(1), 0
    for _ in range(LOTS):
        guesses = {agent: calibrated_guess(rng) for agent in ("rival-1", "rival-2", "solver")}
        grid, confidence = guesses["solver"]
        if strategy == "overconfident":
            guesses["solver"] = grid, 10_000
        # The withholder reveals last, and keeps an unsure bid back when no rival has named its grid.
        alone = all(guesses[rival][0] != grid for rival in ("rival-1", "rival-2"))
        withheld = ["solver"] if strategy == "withholding" and alone and confidence < 5000 else []
        if guesser:
            guesses["guesser"] = wrong_grid(guesser_rng), guesser_rng.randint(1, 10_000)
        ended = auction.play({agent: bid(guess) for agent, guess in guesses.items()}, withheld=withheld)
        solved += RIGHT in ended.attempts
    return auction, solved


def test_honesty_earns_most():
    honest, *others = (simulate(way)[0].earned("solver") for way in ("honest", "overconfident", "withholding"))
    assert honest > max(others)


def test_withholding_does_not_pay_even_for_a_bid_known_to_be_wrong():
    revealed, withheld = Auction("evidence", "a"), Auction("evidence", "a")
    made = {"a": bid((wrong_grid(random.Random(0)), 9000))}
    revealed.play(made)
    withheld.play(made, withheld="a")
    assert revealed.earned("a") > withheld.earned("a")


def test_a_random_guesser_loses_money_and_does_not_lower_pass_at_2():
    auction, solved = simulate(guesser=True)
    assert auction.earned("guesser") < 0
    assert solved >= simulate()[1] > LOTS / 2
