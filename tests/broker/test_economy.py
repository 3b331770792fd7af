"""The economy in the real state machine and ledger, with the test playing the agents."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from broker import events
from broker.journal.replay import Replay
from broker.journal.store import BadEventError
from protocols.messages import WorkOffer
from protocols.outcomes import RefusalError
from protocols.values import Amount
from tests.broker.harness import Harness
from tests.support import flip_task

AUCTION = events.AuctionTerms(
    reserve_bps=200, opening_work=1000, sales_a_step=2, protected_bps=5000, shares_bps={}, trusted=()
)
ENDOWMENT, WORK = 1_000_000, 100_000


def economy(rounds, balances, population=3, window=1, rules="evidence", tests=1, **terms):
    terms = events.EconomyTerms(
        population=population,
        endowment=Amount(ENDOWMENT),
        task_value=Amount(500_000),
        balances={name: Amount(balance) for name, balance in balances.items()},
        shares=dict.fromkeys(balances, 1),
        **{"has_births": True} | terms,
    )
    tasks = [flip_task(number, 1 + number % tests) for number in range(rounds)]
    return Harness(tasks, balances, auction=AUCTION, economy=terms, work=WORK, window=window, rules=rules)


def of_kind(harness, kind):
    return [event for event, _ in harness.journal if isinstance(event, kind)]


def play(harness, rightness):
    """`rightness` says of an agent and a round whether it is right, is wrong or, with None, passes."""
    for number in range(1, len(harness.tasks) + 1):
        for child in sorted(harness.core.membership.newborn):
            harness.join(child)
        choices = {name: rightness(name, number) for name in harness.opened(number).seats}
        for name in (name for name, right in choices.items() if right is None):
            harness.pass_(name, number)
        harness.play(number, **{name: right for name, right in choices.items() if right is not None})
    assert harness.core.finished
    return harness


def test_a_round_is_charged_for_work_rent_and_then_tax():
    harness = play(economy(1, {"a": 3_000_000, "b": 1_000_000}, population=4), lambda name, _: name == "a" or None)
    [charged] = of_kind(harness, events.Charged)
    # a earns 530,000. Half a budget at the reserve costs 1% of a task's value. The two empty places are taxed.
    assert [(each.work, each.rent) for each in charged.charges.values()] == [(5000, 130_000)] * 2
    assert [each.tax for each in charged.charges.values()] == [207_207, 52_794]
    assert charged.fund == 1_000_001


def test_a_buyer_pays_for_its_slices_at_their_prices():
    harness = economy(2, {"a": ENDOWMENT})
    harness.join("a", offers=True)
    harness.pass_("a", 1)
    harness.send("a", WorkOffer(2, 1000, 9000, (10**9,)))
    harness.pass_("a", 2)
    # Alone, it gets a tenth of the budget at the reserve, which is 2% of 500,000 for a whole one.
    assert [each.charges["a"].work for each in of_kind(harness, events.Charged)] == [10_000, 1000]


def test_one_that_cannot_pay_leaves_and_one_that_is_rich_has_a_child(tmp_path):
    harness = play(economy(12, {"a": ENDOWMENT, "b": 300_000}), lambda name, _: name.startswith("a") or None)
    assert [(each.agent, each.parent) for each in of_kind(harness, events.Born)] == [("a.1", "a")]
    [died], [born] = of_kind(harness, events.Died), of_kind(harness, events.Born)
    assert died.agent == "b" and "b" not in harness.opened(died.round + 1).seats
    assert harness.opened(born.round + 1).shares_bps == {"a": 5000, "a.1": 5000}
    with pytest.raises(RefusalError, match="could not pay"):
        harness.join("b")
    harness.close()
    assert Replay(harness.save(tmp_path / "journal.db")).verify().payments


def test_with_more_founders_than_places_no_child_is_born_until_a_place_is_free():
    harness = economy(6, {"a": 5 * ENDOWMENT, "b": 200_000, "c": 600_000}, population=2)
    play(harness, lambda name, _: name == "a" or None)
    first, second, *_ = of_kind(harness, events.Died)
    assert first.round < second.round == of_kind(harness, events.Born)[0].round


def test_of_copies_that_cannot_pay_one_leaves_though_it_wins_on_its_way_out():
    harness = economy(8, {"a": ENDOWMENT, "b": 200_000, "c": 200_000}, window=4, has_births=False)
    play(harness, lambda name, number: (name == "a") == (number == 1) or None)
    died = of_kind(harness, events.Died)[0]
    assert (died.round, died.agent) == (4, "b") and died.estate > 200_000
    assert "c" in harness.opened(8).seats


def test_no_round_settles_while_a_child_loads_and_one_that_never_does_is_done_without():
    harness = economy(4, {"a": 5 * ENDOWMENT}, window=2)
    harness.play(1, a=True)
    harness.commit("a", 2)
    assert harness.core.rounds_offered == 2 and not harness.core.deadline
    harness.record(events.Departed("a.1"))
    assert list(harness.opened(3).seats) == ["a"]
    harness.reveal("a", 2)
    assert [each.agent for each in of_kind(harness, events.Died)] == ["a.1"]


def test_under_contribution_copies_starve_until_one_is_left_to_earn():
    harness = economy(40, {"a": 600_000, "b": 700_000}, rules="contribution", population=2, has_births=False)
    balances = [each.charges["b"].balance for each in of_kind(play(harness, lambda *_: True), events.Charged)]
    [died] = of_kind(harness, events.Died)
    assert died.agent == "a" and balances[died.round - 1] < 700_000 < balances[-1]


def test_a_control_has_the_given_births_and_deaths_whoever_earns():
    control = events.Turnover(births=(1, 3), deaths=(2, 2))
    harness = play(economy(5, dict.fromkeys("abc", 0), control=control), lambda *_: False)
    assert [[each.round for each in of_kind(harness, kind)] for kind in (events.Born, events.Died)] == [
        [1, 3],
        [2, 2],
    ]
    assert not any(each.receipt.refusal for each in of_kind(harness, events.Transacted))


@pytest.mark.parametrize(
    ("kind", "change"),
    [(events.Born, {"parent": "b"}), (events.Died, {"estate": Amount(1)}), (events.Charged, {"charges": {}})],
)
def test_a_journal_with_other_accounts_does_not_verify(tmp_path, kind, change):
    harness = play(economy(2, {"a": 5 * ENDOWMENT, "b": 100}), lambda *_: True)
    harness.close()
    harness.journal = [
        (replace(each, **change) if isinstance(each, kind) else each, n) for each, n in harness.journal
    ]
    with pytest.raises(BadEventError, match="the balances give"):
        Replay(harness.save(tmp_path / "journal.db")).verify()


def test_money_is_conserved_through_every_birth_and_death():
    reached = Counter()

    @settings(max_examples=40)
    @given(
        st.lists(st.sampled_from([0, 40_000, 600_000, 2_100_000, 9_000_000]), min_size=1, max_size=3),
        st.sampled_from(["evidence", "contribution", "paper"]),
        st.integers(1, 3),
        st.integers(-1, 2),
        st.randoms(use_true_random=True),
    )
    def conserved(balances, rules, window, room, rng):
        places = max(1, len(balances) + room)
        harness = economy(7, dict(zip("abc", balances, strict=False)), places, window, rules, tests=3)
        market = harness.ledger.market
        money = market.deposited
        play(harness, lambda *_: rng.choice([True, False, None]))
        assert not any(each.receipt.refusal for each in of_kind(harness, events.Transacted))
        assert (market.deposited, sum(market.balances.values()), market.treasury) == (money, money, 0)
        for charged in of_kind(harness, events.Charged):
            born = sum(each.endowment for each in of_kind(harness, events.Born) if each.round == charged.round)
            assert charged.fund + born + sum(each.balance for each in charged.charges.values()) == money
            assert len(charged.charges) <= max(places, len(balances))
        assert all(market.balances[name] == each.balance for name, each in charged.charges.items() if each.balance)
        reached.update(event.tag for event, _ in harness.journal)

    conserved()
    assert reached["born"] > 10 < reached["died"]
