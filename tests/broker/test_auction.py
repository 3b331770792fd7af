"""The auction in the broker's state machine, with the test playing the agents."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from broker import events
from broker.journal.replay import Replay
from broker.journal.store import BadEventError
from broker.machine.auction import Auction
from protocols.messages import BidsClosed, Commit, WorkOffer
from protocols.outcomes import RefusalError
from protocols.prices import MAX_PRICE, price_at
from society.terminal.round_json import round_json
from tests.broker.harness import Harness
from tests.support import flip_task

WORK, OPENING, RESERVE = 1_000_000, 10_000, 20_000
# An honest agent's prices: it adds nothing to a task that another is sure of.
FALLING = (100_000, 50_000, 20_000, 5_000, 0)


def terms(names, trusted=None, sales_a_step=1):
    return events.AuctionTerms(
        reserve_bps=200,
        opening_work=OPENING,
        sales_a_step=sales_a_step,
        protected_bps=5000,
        shares_bps=dict.fromkeys(names, 10_000 // len(names)),
        trusted=tuple(names if trusted is None else trusted),
    )


class Sales(Harness):
    def __init__(self, names="ab", tasks=1, trusted=None, plain="", **settings):
        self.plain = plain
        settings = {"work": WORK, "auction": terms(names, trusted), "window": 1} | settings
        super().__init__([flip_task(number) for number in range(tasks)], tuple(names), **settings)

    def join(self, name, **options):
        return super().join(name, offers=name not in self.plain, **options)

    def steps(self, number=1):
        return [event for event, filed in self.journal if isinstance(event, events.WorkSold) and filed == number]

    def sold(self, number=1):
        return [(sale.agent, sale.work) for step in self.steps(number)[1:] for sale in step.sales]

    def offer(self, name, prices, work=20_000, sure=0, number=1):
        bought = self.core.auction_of(number).buyers[name].bought
        return self.send(name, WorkOffer(number, bought, work, prices, sure))


def test_a_price_lies_between_its_levels():
    assert [price_at(FALLING, bps) for bps in (0, 2500, 8000, 9750, 10_000)] == [100_000, 75_000, 20_000, 2_500, 0]
    assert [price_at((70, 30), bps) for bps in (0, 5000, 9000)] == [70, 30, 30]


@pytest.mark.parametrize("order", list(permutations("abc")))
def test_the_best_offer_wins_in_any_order_of_arrival(order):
    run, prices = Sales("abc"), {"a": (30_000,), "b": (90_000,), "c": (50_000,)}
    opened = run.opened(1)
    assert (opened.buyers, opened.opening_work, opened.reserve) == (tuple("abc"), OPENING, RESERVE)
    for name in order:
        assert not run.sold()
        run.offer(name, prices[name])
    # The slices that wait have chances of 0.1% and 0.06%, and offer 30,000 and 10,000 over the reserve.
    assert run.steps()[1].sales == (events.Sale("b", 20_000, 90_000, RESERVE + 30 + 6),)
    run.offer("b", (0,))
    assert run.sold() == [("b", 20_000), ("c", 20_000)], "an offer stands until it is served"


@pytest.mark.parametrize(("sure", "prices", "ending"), [(9500, FALLING, "sure"), (0, (RESERVE - 1,), "hopeless")])
def test_a_round_ends_early_and_its_story_says_why(tmp_path, sure, prices, ending):
    run = Sales()
    run.offer("a", (0,), sure=sure)
    run.offer("b", prices)
    run.play(1, a=True, b=False)
    run.close()
    (replay := Replay(run.save(tmp_path / "journal.db"))).verify()
    told = round_json(replay.round(1))["auction"]
    assert (told["ending"], told["bought"], told["sureness"]) == (ending, {"a": OPENING, "b": OPENING}, sure / 1e4)


def test_a_strangers_claim_stops_nobody():
    run = Sales(trusted="b")
    run.offer("a", (0,), sure=10_000)
    run.offer("b", FALLING)
    assert run.sold() == [("b", 20_000)]


def believed_rounds(right, rounds, **options):
    """Those in which a's claim to be sure stops b."""
    run, stopped = Sales(tasks=rounds, **options), []
    for number in range(1, rounds + 1):
        run.offer("a", (0,), sure=10_000, number=number)
        run.offer("b", FALLING, number=number)
        stopped += [number] * (not run.sold(number))
        run.play(number, a=right, b=True)
    return stopped


def test_belief_is_earned_and_lost_except_in_a_blind_run():
    assert believed_rounds(True, 10, trusted="") == [9, 10]
    assert believed_rounds(False, 10) == [1, 2, 3, 4, 5, 6]
    assert believed_rounds(True, 10, trusted="", blind=True) == []


def test_the_highest_offer_leaves_the_others_half_their_shares_but_for_less_than_a_slice():
    run = Sales("abcd")
    while not (auction := run.core.auction_of(1)).ending:
        for name in auction.awaited():
            run.offer(name, *(((MAX_PRICE,), WORK) if name == "a" else (FALLING,)))
    assert [buyer.bought for buyer in auction.buyers.values()] == [625_000, 120_000, 120_000, 120_000]
    assert auction.ending == "spent"


def test_work_that_was_not_spent_is_sold_again():
    run = Sales()
    run.offer("a", (90_000,), WORK)
    run.offer("b", (50_000,), WORK)
    run.send("a", Commit(1, work=100_000))
    assert run.sold() == [("a", 740_000), ("b", 890_000)]


def test_an_agent_that_makes_no_offers_keeps_its_share():
    run = Sales(plain="b")
    assert run.opened(1).buyers == ("a",)
    run.offer("a", FALLING, WORK)
    assert run.sold() == [("a", WORK // 2 - OPENING)]
    with pytest.raises(RefusalError, match="buys no work"):
        run.send("b", WorkOffer(1, 0, 1, FALLING))
    assert not Sales(plain="ab").steps()


def test_buyers_share_equally_where_no_member_has_a_share():
    run = Sales(auction=replace(terms("ab"), shares_bps={"a": 0, "b": 0}))
    run.offer("a", (MAX_PRICE,), WORK)
    run.offer("b", FALLING)
    assert run.sold() == [("a", WORK * 3 // 4 - OPENING)]


def test_a_lone_buyer_that_has_had_everything_ends_the_auction_as_spent():
    run = Sales("a")
    run.offer("a", FALLING, WORK)
    run.send("a", Commit(1, work=WORK))
    assert run.steps()[-1].ending == "spent"


def test_a_repeated_offer_has_no_effect_and_one_from_the_future_is_refused():
    run = Sales()
    assert run.offer("a", FALLING) and not run.offer("a", (MAX_PRICE,))
    run.offer("b", (0,))
    assert not run.send("a", WorkOffer(1, OPENING, 1, FALLING))
    with pytest.raises(RefusalError, match="not bought so much"):
        run.send("a", WorkOffer(1, WORK, 1, FALLING))
    assert run.sold() == [("a", 20_000)]


def test_the_auction_goes_on_without_a_buyer_that_hangs_which_costs_one_deadline():
    run = Sales()
    run.offer("b", FALLING)
    run.record(run.core.deadline)
    assert run.sold() == [("b", 20_000)]
    run.commit("b", 1)
    assert BidsClosed(1, ("a",)) in run.core.announcements


def test_under_a_time_limit_the_deadline_ends_the_auction_and_all_may_still_bid():
    run = Sales(time_limit_seconds=60.0)
    run.offer("b", FALLING)
    run.record(run.core.deadline)
    assert run.steps()[-1].ending == "deadline"
    run.play(1, b=True, a=True)
    assert BidsClosed(1, ()) in run.core.announcements


def test_the_claim_of_an_agent_that_has_gone_counts_no_more():
    run = Sales("abc")
    run.offer("a", (0,), sure=10_000)
    run.record(events.Departed("a"))
    run.offer("b", FALLING)
    run.offer("c", (0,))
    assert run.sold() == [("b", 20_000)]


def test_verifying_finds_a_sale_that_the_offers_do_not_give(tmp_path):
    run = Sales()
    run.offer("a", FALLING)
    run.offer("b", (50_000,))
    step, filed = run.journal.pop()
    run.journal.append((replace(step, sales=(replace(step.sales[0], agent="b"),)), filed))
    with pytest.raises(BadEventError, match="not those that the offers give"):
        Replay(run.save(tmp_path / "journal.db")).verify()


@given(st.integers(1, 6), st.integers(1, 3), st.randoms(use_true_random=False))
def test_any_offers_end_in_few_slices_within_the_budget(count, sales_a_step, rng):
    names = "abcdef"[:count]
    auction = Auction(1, WORK, terms(names, sales_a_step=sales_a_step), dict.fromkeys(names, True))
    slices = dict.fromkeys(names, 0)
    while not auction.ending:
        auction.take_step(step := auction.due())
        for sale in step.sales:
            slices[sale.agent] += 1
            prices = (rng.choice((0, RESERVE, 50_000, MAX_PRICE)),)
            offer = WorkOffer(1, auction.buyers[sale.agent].bought, rng.choice((0, 1, 70_000, 2**62)), prices)
            auction.take_offer(sale.agent, offer)
    assert sum(buyer.bought for buyer in auction.buyers.values()) <= WORK
    # An agent's requests for a round must stay within its allowance.
    assert max(slices.values()) <= 10
