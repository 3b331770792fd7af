import pytest
from msgspec.structs import replace

from agents.packing import packed_puzzle
from agents.runtime import hiring
from agents.solver import Candidate, Solution, SubTask
from broker import events
from broker.journal.replay import Replay
from protocols.codec import to_json
from protocols.messages import Deliver, HelpGiven, HelpWanted, Hire, Leave, RoundSettled
from protocols.outcomes import RefusalError
from tests.broker.harness import Harness
from tests.support import flip_task

TASK = flip_task(0)
HIRE = Hire(1, "b", 2000, packed_puzzle(TASK.puzzle), 1)
FOUND = Solution(((Candidate(TASK.answers[0], 0.75, "the second half"),),))


def announced(harness, kind):
    return [news for news in harness.core.announcements if isinstance(news, kind)]


@pytest.fixture
def hired():
    harness = Harness([TASK], "abc")
    harness.send("a", HIRE)
    return harness


def deliver(harness):
    [wanted] = announced(harness, HelpWanted)
    return harness.send("b", hiring.delivery(wanted, FOUND))


@pytest.mark.parametrize(("right", "pay"), [(True, 100_000), (False, 0)])
def test_a_helper_is_paid_from_a_right_bid_and_the_journal_verifies(hired, tmp_path, right, pay):
    deliver(hired)
    hired.commit("a", 1, right)
    for name in "bc":
        hired.pass_(name, 1)
    hired.reveal("a", 1)
    hired.close()
    assert int(announced(hired, RoundSettled)[0].earnings.get("b", 0)) == pay
    replay = Replay(hired.save(tmp_path / "journal.db"))
    assert replay.verify().commitments
    assert replay.round(1).subtasks == {"a": HIRE}


def test_only_a_judge_is_sent_rivals_and_only_it_can_read_them():
    harness = Harness([TASK, flip_task(1)], "abc", window=1)
    harness.join("b", judges=True)
    for name in "abc":
        harness.pass_(name, 1)
    assert harness.opened(2).judges == {"b": harness.keys["b"].public}
    hire = hiring.posting(harness.opened(2), SubTask("b", TASK.puzzle, 1, lambda solution: solution, FOUND))
    with pytest.raises(RefusalError, match="does not judge"):
        harness.send("a", replace(hire, helper="c"))
    harness.send("a", hire)
    [wanted] = announced(harness, HelpWanted)
    [[rival]] = hiring.hired_job(wanted, harness.keys["b"], held_out=False).rivals
    assert rival.tolist() == TASK.answers[0].tolist()
    assert hiring.hired_job(wanted, harness.keys["c"], held_out=False) is None


def test_only_the_hirer_can_read_what_the_helper_found(hired):
    deliver(hired)
    [given] = announced(hired, HelpGiven)
    [[candidate]] = hiring.received(given.parcel, hired.keys["a"], 1).candidates
    assert (candidate.program, candidate.confidence) == ("the second half", 0.75)
    assert (candidate.grid == TASK.answers[0]).all()
    assert hiring.received(given.parcel, hired.keys["c"], 1) is None
    assert hiring.received(given.parcel, hired.keys["a"], 2) is None
    assert TASK.answers[0].tobytes() not in given.parcel
    assert "second half" not in "".join(to_json(event) for event, _ in hired.journal)


@pytest.mark.parametrize("ending", ["leaves", "dies", "is late"])
def test_a_hirer_can_still_bid_when_its_helper(hired, tmp_path, ending):
    if ending == "leaves":
        hired.send("b", Leave())
    else:
        hired.record(events.Departed("b") if ending == "dies" else hired.core.deadline)
    assert announced(hired, HelpGiven) == [HelpGiven(1, "a")]
    hired.join("b")
    assert not deliver(hired)
    assert hired.commit("a", 1)
    hired.close()
    assert Replay(hired.save(tmp_path / "journal.db")).verify().events


def test_repeats_change_nothing(hired):
    assert not hired.send("a", HIRE)
    assert deliver(hired)
    assert not deliver(hired)
    assert len(announced(hired, HelpWanted)) == len(announced(hired, HelpGiven)) == 1


@pytest.mark.parametrize(
    ("sender", "message", "cause"),
    [
        ("a", replace(HIRE, helper="c"), "already named its helper"),
        ("b", HIRE, "between two agents"),
        ("c", replace(HIRE, helper="nobody"), "between two agents"),
        ("c", replace(HIRE, share_bps=5001), "at most half"),
        ("c", replace(HIRE, work=2), "at most the run's budget"),
        ("c", replace(HIRE, puzzle=replace(HIRE.puzzle, test_inputs=HIRE.puzzle.test_inputs * 2)), "each lot"),
        ("c", replace(HIRE, puzzle=replace(HIRE.puzzle, demonstrations=())), "has demonstrations"),
        ("c", Deliver(1, "a"), "not hired"),
    ],
)
def test_a_bad_request_is_refused(hired, sender, message, cause):
    with pytest.raises(RefusalError, match=cause):
        hired.send(sender, message)


def test_an_agent_that_takes_no_hires_is_not_offered_or_hired():
    harness = Harness([TASK], "a", wait_for=1)
    harness.join("b", helps=False)
    assert harness.opened(1).helpers == ("a",)
    with pytest.raises(RefusalError, match="takes no hires"):
        harness.send("a", HIRE)
