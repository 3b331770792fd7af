import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chain.ledger import Transaction
from chain.local import LocalLedger
from chain.rules import RULES
from protocols import calls
from protocols.outcomes import RefusalError
from protocols.values import Amount
from tests.chain.auction import OTHER, RIGHT, SALT, WRONG, Auction, bid


def test_the_worked_example_of_evidence():
    auction = Auction("evidence", ["ada"], bounty=3_200_000)
    ended = auction.play({"ada": bid((RIGHT, 8000))})
    assert [(payment.reason, payment.amount) for payment in ended.payments] == [
        ("score", 96_000),
        ("bonus", 1_600_000),
    ]
    assert (auction.reputation("ada"), auction.earned("requester")) == (144, -1_696_000)


def test_evidence_splits_the_bonus_and_pays_a_helper_from_it_alone():
    auction = Auction("evidence", "abcd", bounty=3_200_000)
    bids = {"a": bid((RIGHT, 10_000)), "b": bid((WRONG, 5000), (RIGHT, 5000)), "c": bid((WRONG, 10_000))}
    auction.play(bids, hires=[("a", "d", 2500)])
    assert [auction.earned(agent) for agent in "abcd"] == [100_000 + 600_000, 50_000 + 800_000, -100_000, 200_000]
    assert auction.market.treasury == 100_000


def test_evidence_ranks_grids_by_summed_confidence():
    bids = {"a": bid((OTHER, 6000)), "b": bid((RIGHT, 4000)), "c": bid((RIGHT, 3000), (WRONG, 5000))}
    assert Auction("evidence", "abc").play(bids).attempts == (RIGHT, OTHER)


def test_tied_grids_go_by_their_hash():
    ended = Auction("evidence", "ab").play({"a": bid((RIGHT, 100)), "b": bid((WRONG, 100))})
    assert [grid.canonical() for grid in ended.attempts] == sorted(
        "12", key=lambda text: hashlib.sha256(f"0|{text}".encode()).digest()
    )


@pytest.mark.parametrize("bounty", [10**6, 10**24])
def test_paper_slashes_down_the_ranking_until_a_bid_is_right(bounty):
    auction, cent = Auction("paper", "abcde", bounty), bounty // 100
    bids = {
        "a": bid((WRONG, 9100), price=36 * cent),
        "b": bid((RIGHT, 7400), price=66 * cent),
        "c": bid((RIGHT, 7400), price=90 * cent),
        "d": bid((OTHER, 100), price=100 * cent),
    }
    auction.play(bids, hires=[("b", "e", 2000)])
    assert [auction.earned(agent) * 10 // cent for agent in "abcde"] == [-100, 528, 0, 0, 132]
    assert [auction.reputation(agent) for agent in "abcde"] == [940, 1077, 1000, 1000, 1020]


def test_a_lot_without_an_answer_is_ranked_and_refunded_but_withholding_still_costs():
    auction = Auction("evidence", "ab")
    ended = auction.play({"a": bid((WRONG, 9000)), "b": bid((RIGHT, 9000))}, answer=None, withheld="b")
    assert ended.attempts == (WRONG,)
    assert [auction.earned(account) for account in ("a", "b", "requester")] == [0, -31_250, 0]
    assert (auction.reputation("a"), auction.reputation("b")) == (100, 40)


@pytest.mark.parametrize(("reveals", "requester", "agent"), [(True, -1_000_000, 0), (False, 0, -31_250)])
def test_a_requester_that_walks_away_loses_the_bounty_if_anyone_revealed(reveals, requester, agent):
    auction, made = Auction("evidence", "a"), bid((RIGHT, 9000))
    lot = auction.seal({"a": made})
    if reveals:
        auction.market.apply("a", calls.RevealBid(lot, made, SALT), 1)
    with pytest.raises(RefusalError, match="still has time"):
        auction.market.apply("anyone", calls.Timeout(lot), 4)
    auction.market.apply("anyone", calls.Timeout(lot), 5)
    assert (auction.earned("requester"), auction.earned("a")) == (requester, agent)


def test_a_copied_commitment_cannot_be_opened():
    auction, made = Auction("evidence", "ab"), bid((RIGHT, 9000))
    lot = auction.seal({"a": made, "b": made})
    bids = auction.market.lots[lot].bids
    bids["b"].commitment = bids["a"].commitment
    with pytest.raises(RefusalError, match="does not match"):
        auction.market.apply("b", calls.RevealBid(lot, made, SALT), 1)


def test_ended_lots_leave_nothing_behind():
    auction = Auction("evidence", "ab")
    for _ in range(50):
        auction.play({"a": bid((RIGHT, 9000))})
    assert (auction.market.lots, len(auction.market.balances)) == ({}, 3)


async def test_a_repeated_transaction_has_no_second_effect():
    ledger = LocalLedger(Auction("evidence", "").market)
    transaction = Transaction("ada", 1, calls.Deposit(Amount(5)))
    refusals = [(await ledger.submit(transaction)).refusal for _ in range(2)]
    assert (refusals, ledger.market.balances["ada"]) == (["", "the nonce is used up"], 5)


@given(st.sampled_from(list(RULES.values())), st.lists(st.integers(0, 10_000), min_size=1, max_size=3))
def test_any_confidences_make_a_valid_bid(rules, confidences):
    made = rules.bid(tuple(map(calls.Guess, (RIGHT, WRONG, OTHER), confidences)), 10)
    rules.check(made, 10**6)
    assert made.guesses[0].grid == RIGHT
