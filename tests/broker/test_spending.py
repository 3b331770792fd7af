"""The work and the costs that agents report, from a solution to the summary."""

import math
from dataclasses import replace

import pytest

from agents.packing import packed_puzzle
from agents.runtime import hiring
from agents.runtime.bidding import Bidder
from agents.solver import Solution
from broker.journal.replay import Replay
from chain.rules import RULES
from protocols.codec import MalformedError, from_msgpack, to_msgpack
from protocols.messages import Commit, HelpWanted, Hire, Leave, added_costs, checked_costs
from society.terminal.text import console
from society.terminal.totals import closing_table
from tests.broker.harness import Harness
from tests.support import flip_task


def spent(work, **costs):
    return Solution(((),), work=work, costs=costs)


def test_bids_help_and_a_farewell_all_count(tmp_path, capsys):
    harness = Harness([flip_task(0), flip_task(1)], window=1)
    bidder = Bidder("a", "local", RULES["evidence"], 5000)
    harness.send("a", Hire(1, "b", 2000, packed_puzzle(flip_task(0).puzzle), 1))
    [wanted] = [news for news in harness.core.announcements if isinstance(news, HelpWanted)]
    harness.send("b", hiring.delivery(wanted, spent(7, dollars=0.25)))
    for number in (1, 2):
        solution = hiring.with_spending_of(spent(10, tokens=1000), spent(1, tokens=200))
        for _repeat in range(2):
            harness.send("a", bidder.seal(harness.opened(number), solution).commit)
        harness.pass_("b", number)
    harness.send("a", Leave(costs={"tokens": 5}))
    harness.close()
    summary = Replay(harness.save(tmp_path / "journal.db")).summary()
    assert [(agent.work, agent.costs) for agent in summary.agents] == [
        (22, {"tokens": 2405}),
        (7, {"dollars": 0.25}),
    ]
    assert len({*summary.agents, replace(summary.agents[0])}) == 2
    console().print(closing_table(summary))
    header, a, b = (line.split()[-2:] for line in capsys.readouterr().out.splitlines()[:3])
    assert (header, a, b) == (["dollars", "tokens"], ["-", "2,405"], ["0.25", "-"])


@pytest.mark.parametrize(
    "costs",
    [
        *({"tokens": amount} for amount in (-1, math.nan, math.inf, 1e16, "3", True, None)),
        *({name: 1} for name in ("", "two words", "\x1b", "x" * 33, 3)),
        {f"cost{number}": 1 for number in range(17)},
        [1],
    ],
)
def test_bad_costs_are_refused_at_both_ends(costs):
    with pytest.raises(ValueError, match="costs map at most 16 names"):
        checked_costs(costs)
    with pytest.raises(MalformedError):
        from_msgpack(to_msgpack(Commit(1, costs=costs)), Commit)


def test_a_sum_of_costs_still_fits_a_message():
    total = added_costs(*({f"cost{number}": 1e15, "cost0": 1e15} for number in range(20)))
    assert checked_costs(total) == {f"cost{number}": 1e15 for number in range(16)}
