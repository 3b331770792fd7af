import json

import pytest

import society as api
from tests.support import society, write_json

TRUTH = {"one": [[[1]]], "two": [[[2]], [[3]]], "left out": [[[4]]]}


def entry(*colours):
    return {f"attempt_{number}": [[colour]] for number, colour in enumerate(colours, 1)}


def test_the_three_figures_count_a_missing_task_as_wrong(tmp_path):
    submission = {"one": [entry(0, 1)], "two": [entry(2), {"attempt_1": [], "attempt_2": None}], "extra": []}
    truth = write_json(tmp_path / "x_solutions.json", TRUTH)
    assert api.score(write_json(tmp_path / "s.json", submission), truth=truth) == api.Score(
        tasks=3, outputs=4, pass_at_2=0.5, per_output=0.5, whole_task=1 / 3, missing=1, unknown=1
    )


def test_two_submissions_get_a_paired_interval(tmp_path):
    truth = write_json(tmp_path / "x_solutions.json", {str(number): [[[1]]] for number in range(100)})
    better, worse = (
        write_json(tmp_path / f"{right}.json", {str(number): [entry(1)] for number in range(right)})
        for right in (60, 50)
    )
    compared = api.compare(better, worse, truth=truth)
    # Unpaired, the interval would reach below 0. Paired, it is that of 10 in 100.
    assert (compared.difference, compared.low, compared.high) == pytest.approx((0.1, 0.045, 0.16), abs=0.011)
    assert api.compare(better, better, truth=truth).high == 0
    assert "+10.0 points" in society("score", better, worse, "--truth", truth).stdout


@pytest.mark.parametrize(
    ("submission", "cause"),
    [
        ({"one": [[[1]]]}, 'task one: test 1: expected an object with "attempt_1"'),
        ({"one": [{"attempt1": [[1]]}]}, 'task one: test 1: expected an object with "attempt_1"'),
        ([], "a submission maps"),
    ],
)
def test_a_bad_submission_is_refused(tmp_path, submission, cause):
    truth = write_json(tmp_path / "x_solutions.json", TRUTH)
    with pytest.raises(api.InputError, match=rf"s\.json: {cause}"):
        api.score(write_json(tmp_path / "s.json", submission), truth=truth)


def test_a_run_of_the_default_sample_is_scored_by_its_folder(tmp_path):
    ended = api.run(society="geo", limit=4, seed=1, out=tmp_path)
    scored = json.loads(society("score", tmp_path, "--limit", 4, "--seed", 1, "--json").stdout)
    assert (scored["tasks"], scored["missing"], scored["pass_at_2"]) == (4, 0, ended.summary.pass_at_2)
    assert json.loads(society("score", tmp_path, "--json").stdout) == scored
    alone = tmp_path / "submission.json"
    assert json.loads(society("score", alone, "--limit", 4, "--seed", 1, "--json").stdout) == scored
    assert "not the default sample" in society("score", alone).stderr


def test_what_the_functions_return_can_be_given_to_them(tmp_path):
    tasks = [task for task in api.load_tasks("synthetic", limit=10) if task.id.startswith("geometry")]
    ended = api.run(tasks, society="geo", out=tmp_path)
    assert api.score(ended, truth=tasks) == api.score(api.replay(ended).submission(), truth=tasks)
    assert (api.score(ended, truth=tasks).pass_at_2, ended.summary.tasks) == (1, 2)
    for bad, cause in ((tasks * 2, "duplicate id"), ([], "at least one"), ([{"train": []}], "no demonstrations")):
        with pytest.raises(api.InputError, match=cause):
            api.run(bad)
