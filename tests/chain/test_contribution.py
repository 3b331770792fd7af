"""The rules that pay a bid what it adds to the society's score."""

from collections import Counter

import pytest

from chain.rules import BUILT_IN_RULES
from chain.rules.base import Contest, Entry
from chain.settlement import judge
from tests.broker.honest_offers import beside_honest, earnings
from tests.chain.auction import OTHER, RIGHT, WRONG, bid

RULES, BOUNTY, BONUS = BUILT_IN_RULES["contribution"], 3_200_000, 1_600_000


def paid(**bids):
    entries = tuple(Entry(agent, 100, bid(*guesses)) for agent, guesses in bids.items())
    contest = Contest(0, BOUNTY, RULES.stake(BOUNTY, len(bids)), entries, ())
    payments = judge(RULES, contest, "settled", RIGHT, lambda _: 100).payments
    return Counter({(each.agent, each.reason): each.amount for each in payments})


def test_the_only_right_bid_gains_the_bonus_less_its_error():
    assert paid(a=[(RIGHT, 8000)]) == {("a", "gain"): BONUS, ("a", "error"): -2000}


def test_a_second_right_bid_gains_nothing():
    assert paid(a=[(RIGHT, 10_000)], b=[(RIGHT, 10_000)]) == {}


def test_bids_that_only_together_lift_the_answer_share_the_bonus():
    payments = paid(a=[(RIGHT, 3000)], b=[(RIGHT, 3000)], c=[(WRONG, 5000), (OTHER, 5000)])
    assert [payments[agent, "gain"] for agent in "abc"] == [BONUS // 2, BONUS // 2, 0]


def test_a_bid_that_crowds_out_the_answer_loses_the_bonus():
    payments = paid(a=[(RIGHT, 3000)], b=[(WRONG, 5000), (OTHER, 5000)])
    assert (payments["b", "harm"], payments["a", "gain"]) == (-BONUS, 0)


@pytest.fixture(scope="module")
def honest():
    return earnings("honest", 800)


@pytest.mark.parametrize("way", ["a quarter", "always the most", "as if nobody were sure"])
def test_honest_offers_pay_best_where_work_is_paid_for(honest, way):
    found = earnings(way, 800)
    gain, error = beside_honest(found, honest, "contribution")
    assert gain < -error
    if way == "as if nobody were sure":
        assert beside_honest(found, honest, "evidence")[0] > 0, "there it pays to work on what is solved"
