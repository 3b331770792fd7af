"""Each form of submission scores as Kaggle's JSON does, and a malformed attempt costs only itself."""

import json

import pytest

import society as api
from dsl.submission import MAX_FAULTS_NAMED
from tests.support import society, write_json

TRUTH = {"a_1": [[[1, 2], [3, 0]], [[5]]], "b": [[[7]]]}
RIGHT = [[1, 2], [3, 0]]
CLEAN = {
    "a_1": [{"attempt_1": [[0]], "attempt_2": RIGHT}, {"attempt_1": [[5]]}],
    "b": [{"attempt_1": [[8]]}],
}
SCORE = api.Score(tasks=2, outputs=3, pass_at_2=0.5, per_output=2 / 3, whole_task=0.5, missing=0, unknown=0)
CSV = "output_id,output\na_1_1,|5| \nb_0,|8|\na_1_0,|0| |12|30|\n"

pytestmark = pytest.mark.filterwarnings("error::dsl.inputs.InputWarning")


def attempt(rows, index):
    return {"answer": rows, "metadata": {"pair_index": index}}


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace(",", ";").replace("\n", "\r\n"),
        CSV.replace(",", "\t").replace("\n", "\r"),
        "My run\n\n" + CSV.replace("output_id,output", '"Output_ID", "Output"') + ",\n\n",
        "".join(f"{number or ''},{line}\n" for number, line in enumerate(CSV.splitlines())),
        "".join(";".join(line.split(",")[::-1]) + "\n" for line in CSV.splitlines()),
        json.dumps(CLEAN),
    ],
)
def test_kaggles_csv(tmp_path, text):
    (tmp_path / "s.csv").write_bytes(text.encode())
    assert api.score(tmp_path / "s.csv", truth=TRUTH) == SCORE


def test_a_third_attempt_does_not_count_and_a_bad_one_is_named(tmp_path):
    (tmp_path / "s.csv").write_text(CSV.replace("|8|", "|8| |7x| |7|"))
    with pytest.warns(api.InputWarning) as caught:
        assert api.score(tmp_path / "s.csv", truth=TRUTH) == SCORE
    bad, third = (str(each.message) for each in caught)
    assert 'task b: test 1 attempt_2: row 1, column 2: "x" is not a colour' in bad
    assert "attempts after the second are left out" in third


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CSV.replace("output_id", "id"), "begins with the header output_id,output"),
        (CSV + "b,|1|", "line 5: an output_id is"),
        (CSV + "b_0,|7|", 'line 5: "b_0" was given before'),
        (CSV + "c_0,|1|,|2|", "line 5: it has more cells"),
    ],
)
def test_an_ambiguous_csv_is_refused(tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(api.InputError, match=cause):
        api.score(tmp_path / "s.csv", truth=TRUTH)


def test_a_folder_of_attempts_places_each_by_its_stated_index(tmp_path):
    entries = [{"attempt_1": attempt([[5]], 1), "attempt_2": None}, {"attempt_2": attempt(RIGHT, 0)}]
    write_json(tmp_path / "a_1.json", entries)
    write_json(tmp_path / "b.json", CLEAN["b"])
    write_json(tmp_path / "results.json", {"score": 1})
    assert api.score(tmp_path, truth=TRUTH) == SCORE
    write_json(tmp_path / "a_1.json", entries[:1])
    (tmp_path / "b.json").write_text('[{"attempt_1": [[7')
    with pytest.warns(api.InputWarning, match=r"b\.json: .* cut off; it counts as wrong"):
        assert api.score(tmp_path, truth=TRUTH).per_output == 1 / 3


def test_a_folder_with_a_submission_is_that_file(tmp_path):
    write_json(tmp_path / "submission.json", CLEAN)
    write_json(tmp_path / "b.json", [{"attempt_1": [[7]]}])
    assert api.score(tmp_path, truth=TRUTH) == SCORE


@pytest.mark.parametrize(
    "bad", [[[1, 2], [3]], [[12]], [[0] * 31], "no idea", 0, [None], {"answer": "?"}, {"a": 1}]
)
def test_a_malformed_attempt_is_wrong_and_the_other_still_counts(bad):
    submission = {**CLEAN, "a_1": [{"attempt_1": bad, "attempt_2": RIGHT}, CLEAN["a_1"][1]]}
    with pytest.warns(api.InputWarning, match="task a_1: test 1 attempt_1: .*; it counts as wrong"):
        assert api.score(submission, truth=TRUTH) == SCORE


@pytest.mark.parametrize("bad", [None, "failed", [None], [[[7]]], [{"attempt1": [[7]]}]])
def test_so_is_a_malformed_entry_or_task(bad):
    with pytest.warns(api.InputWarning, match="task b: .*; it counts as wrong"):
        assert api.score({**CLEAN, "b": bad}, truth=TRUTH) == SCORE


def test_the_command_names_the_first_faults_and_counts_the_rest(tmp_path):
    faulty = {f"\x1b{number}": [{"attempt_1": [[10]]}] for number in range(MAX_FAULTS_NAMED + 5)}
    truth = write_json(tmp_path / "x_solutions.json", TRUTH)
    ran = society("score", write_json(tmp_path / "s.json", CLEAN | faulty), "--truth", truth, "--json")
    assert (ran.returncode, json.loads(ran.stdout)["pass_at_2"]) == (0, 0.5)
    assert (ran.stderr.count("10 is not a colour"), "\x1b" in ran.stderr) == (MAX_FAULTS_NAMED, False)
    assert "5 more are malformed" in ran.stderr
