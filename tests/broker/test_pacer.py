"""The pacer on a clock of the test's own."""

from random import Random

import pytest

from broker import events
from broker.server.pacer import Pacer
from dsl.inputs import InputError
from protocols.signing import Key
from society.runs.budgets import duration_seconds
from tests.broker.harness import run_started
from tests.support import flip_task

LIMIT, TASKS, WINDOW = 1000.0, 120, 8


def paced(seconds_for, limit=LIMIT, closing_seconds=0.0):
    """The time left at the end, and what each task took."""
    left, offers, took = [limit], {}, []
    pacer = Pacer(run_started(Key(), [flip_task(0)] * TASKS, {}, window=WINDOW, work=10**9), lambda: left[0])
    for number in range(1, TASKS + 1):
        for ahead in range(len(offers) + 1, min(TASKS, number + WINDOW - 1) + 1):
            offers[ahead] = pacer.offer(ahead)
        wanted, allowed = seconds_for(number, offers[number]), pacer.deadline_seconds
        took.append(min(wanted, allowed))
        left[0] -= took[-1]
        if wanted > allowed:
            pacer.note(events.DeadlineMissed(number, "bids"))
        left[0] -= closing_seconds
        pacer.note(events.AnswersOpened(number, (), ()))
    return left[0], took


@pytest.mark.parametrize("seconds_a_unit", [3e-7, 1e-6, 4e-6])
@pytest.mark.parametrize("seed", range(3))
def test_on_any_machine_the_time_that_sure_tasks_leave_goes_to_the_unsure(seconds_a_unit, seed):
    unsure = set(Random(seed).sample(range(1, TASKS + 1), TASKS // 3))
    left, took = paced(lambda number, work: work * seconds_a_unit if number in unsure else 0.2)
    assert 0 < left < 0.25 * LIMIT
    assert sum(took[number - 1] for number in unsure) / len(unsure) > 2 * LIMIT / TASKS


def test_a_solver_that_always_hangs_leaves_time_for_the_last_task():
    left, took = paced(lambda *_: 1e9)
    assert left > 0
    assert min(took) > 0.5 * LIMIT / TASKS


@pytest.mark.parametrize(("limit", "closing_seconds"), [(48, 0.15), (12, 0.02)])
def test_so_it_does_when_time_is_short_and_closing_a_round_takes_some(limit, closing_seconds):
    assert paced(lambda *_: 1e9, limit, closing_seconds)[0] > 0


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("90s", 90), ("45m", 2700), ("11h30m", 41_400), (" 1.5H ", 5400), (2.5, 2.5)]
)
def test_durations(text, seconds):
    assert duration_seconds(text) == seconds


@pytest.mark.parametrize("text", ["", "0", "-5", "nan", "1:30", "2d", "5000h", "30m1h", "1h30"])
def test_other_durations_are_refused(text):
    with pytest.raises(InputError, match="the time limit is like"):
        duration_seconds(text)
