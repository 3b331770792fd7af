"""Raising the offer networks, on minds whose chances are known, and their file."""

from functools import cached_property
from threading import Thread

import numpy as np
import pytest

from agents.minds.base.mind import Mind
from agents.minds.search.agenda import Searches
from agents.minds.search.evidence import EvidenceWeights
from agents.offers.buyers import buyer_for
from agents.offers.features import FEATURES, puzzle_features
from agents.offers.fitting import fit, is_kept_back
from agents.offers.network import OfferNetwork
from agents.offers.network_file import SHIPPED_NETWORKS, networks_file, read_networks
from agents.offers.recording import Records, record, slice_totals
from agents.offers.whole_share import WholeShareBuyer
from agents.solver import Candidate, Effort, Job, Progress, Solution, Solver, quietly
from agents.spec import AgentSpec, Launch
from dsl.inputs import InputError
from tests.support import STORED, flip_task

BUDGET = 135_000
TASKS = [flip_task(number) for number in range(200)]
IDS = [task.id for task in TASKS]


class Hunch(Solver):
    """Its second slice finds the flip if the first cell is odd, and its nearest miss says so beforehand."""

    begun = 0

    def __init__(self, fails_at=None):
        self.fails_at = fails_at

    def begin(self, job):
        self.begun += 1
        if self.begun == self.fails_at:
            raise KeyboardInterrupt
        return HunchEffort(job)


class HunchEffort(Effort):
    def __init__(self, job):
        self.job, self.work, self.is_near = job, 0, job.puzzle.inputs[0][0, 0] % 2 == 1

    def advance(self, work):
        self.work += work

    def progress(self):
        return Progress(work=self.work, nearest_miss=0.1 if self.is_near else 0.9)

    def solution(self):
        found = Candidate(self.job.puzzle.test_inputs[0][:, ::-1], 0.9, "flip")
        return Solution(((found,),)) if self.is_near and self.work > 15_000 else Solution.empty(self.job)


@pytest.fixture(scope="module")
def records():
    return record({"hunch": Hunch()}, "whole", TASKS, BUDGET, 1, quietly)


def chances(network, nearest_miss):
    first_slice = {"bought": 15_000, "work": 15_000, "nearest_miss": nearest_miss}
    return network.chances(dict.fromkeys(FEATURES, 0) | first_slice)


def test_each_slice_doubles_the_total():
    assert slice_totals(200_000) == [15_000, 30_000, 60_000, 120_000, 200_000]


def test_a_mind_is_not_recorded_long_after_another_is_right():
    class Idle(Hunch):
        def begin(self, job):
            (effort := HunchEffort(job)).is_near = False
            return effort

    found = record({"hunch": Hunch(), "idle": Idle()}, "two", TASKS[:10], 960_000, 1, quietly)
    most_work = found["idle"].feature("work")[:, -1]
    assert set(most_work) == {120_000, 960_000}
    assert list(most_work == 120_000) == list(found["hunch"].right[:, -1] == 1)


def test_the_hand_written_rule_stops_only_for_an_agent_that_is_sure():
    buyer = buyer_for(Launch(AgentSpec("a", "a", offers="until-sure"), "", "", None), Hunch())
    assert buyer.buy(Job(TASKS[0].puzzle, BUDGET)).spend(15_000).chances == (0.5, 0.5, 0.5, 0, 0)


def test_it_learns_which_searches_will_gain_and_a_shuffled_twin_does_not(records):
    raised, twin = (fit(records, "hunch", IDS, 0, shuffled) for shuffled in (False, True))
    assert chances(raised.network, 0.1)[0] > 0.8 > 0.2 > chances(raised.network, 0.9)[0]
    assert raised.loss < raised.baseline_loss / 4
    assert abs(chances(twin.network, 0.1)[0] - chances(twin.network, 0.9)[0]) < 0.2
    assert chances(raised.network, 0.1)[-1] == 0, "it adds nothing to a task that another is sure of"


def test_a_mind_that_cannot_pause_learns_where_it_adds_to_the_others():
    class Narrow(Solver):
        """It flips only grids with few colours."""

        buys_whole_share = True

        def solve(self, job):
            asked.append(job.puzzle)
            found = Candidate(job.puzzle.test_inputs[0][:, ::-1], 0.9, "flip")
            return Solution(((found,),)) if puzzle_features(job.puzzle)["colours"] < middle else Solution.empty(job)

    asked, by_colours = [], sorted(TASKS, key=lambda task: puzzle_features(task.puzzle)["colours"])
    middle = puzzle_features(by_colours[100].puzzle)["colours"]
    found = record({"hunch": Hunch(), "narrow": Narrow()}, "narrow", TASKS, BUDGET, 1, quietly)
    assert len(asked) == sum(found["hunch"].right[:, -1] == 0) < len(TASKS)
    buyer = WholeShareBuyer(Narrow(), fit(found, "narrow", IDS, 0).network, 5000)
    few, many = (buyer.buy(Job(by_colours[place].puzzle, BUDGET)).spend(15_000) for place in (10, -10))
    assert few.chances[0] > 0.8 > 0.2 > many.chances[0]
    assert few.work == BUDGET // 2 - 15_000


def test_no_puzzle_of_a_task_that_is_kept_back_is_learned_from(records):
    ids = [f"task-{number % 20}" for number in range(len(TASKS))]
    marked, kept = records["hunch"].features.copy(), list(map(is_kept_back, ids))
    marked[kept, :, FEATURES.index("steps")] = 1e6
    found = fit({"hunch": Records(marked, records["hunch"].right, records["hunch"].is_finished)}, "hunch", ids, 0)
    assert any(kept) and found.network.bounds[1, FEATURES.index("steps")] == 0


def test_an_interrupted_raising_goes_on_to_the_same_file(records):
    with pytest.raises(KeyboardInterrupt):
        record({"hunch": Hunch(fails_at=155)}, "broken", TASKS, BUDGET, 1, quietly)
    resumed = record({"hunch": (mind := Hunch())}, "broken", TASKS, BUDGET, 1, quietly)
    assert mind.begun == 50
    first, second = (
        networks_file({"hunch": fit(each, "hunch", IDS, 0).network}, {}) for each in (records, resumed)
    )
    assert first == second


def test_a_search_that_pauses_in_a_cached_property_holds_up_no_other():
    class Scene:
        def __init__(self, meter):
            self.meter = meter

        @cached_property
        def findings(self):
            self.meter.spend(50_000)
            return ()

    mind = Mind(
        Searches(lambda problem: iter(Scene(problem.meter).findings)),
        EvidenceWeights(*[0.0] * len(EvidenceWeights._fields)),
    )
    buyer = buyer_for(Launch(AgentSpec("a", "a", offers="untrained"), "", "", None), mind)
    purchases = [buyer.buy(Job(task.puzzle, 10**7)) for task in TASKS[:2]]
    assert purchases[0].spend(15_000).work
    (second := Thread(target=purchases[1].spend, args=(15_000,), daemon=True)).start()
    second.join(30)
    assert not second.is_alive()
    for purchase in purchases:
        purchase.close()


def test_the_shipped_networks_read_features_that_exist():
    assert {"cells", "composer", "objects", "patterns"} <= read_networks(SHIPPED_NETWORKS).keys()


def test_a_stored_file_gives_the_chances_that_it_did():
    network = read_networks(STORED / "auction-1/offers.safetensors")["cells"]
    assert chances(network, 0.1) == pytest.approx([0.0373, 0.019584, 0.007969, 0.002006, 0], abs=1e-5)


def test_a_file_that_does_not_fit_is_refused_by_name(tmp_path):
    plain, file = OfferNetwork.untrained(), tmp_path / "offers.safetensors"
    cases = {
        "not weights that society raise-offers wrote": (STORED / "core-1.safetensors").read_bytes(),
        "which this version does not have": networks_file({"a": OfferNetwork(("mood",), plain.bounds, {})}, {}),
        "do not fit": networks_file({"a": OfferNetwork((), np.zeros((2, 9)), plain.layers)}, {}),
    }
    for cause, content in cases.items():
        file.write_bytes(content)
        with pytest.raises(InputError, match=f"offers.safetensors.*{cause}"):
            read_networks(file)
