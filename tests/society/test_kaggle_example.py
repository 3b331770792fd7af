"""How the Kaggle example finds its files. `test_install.py` runs it whole."""

import runpy
from pathlib import Path

import pytest

from tests.support import EXAMPLES, write_json

parse_arguments = runpy.run_path(str(EXAMPLES / "kaggle/solve.py"))["parse_arguments"]
WHEEL, CHALLENGES = "arc_society-0.1.0-py3-none-any.whl", "arc-agi_test_challenges.json"


@pytest.mark.parametrize(("data", "competition"), [("datasets/me/mine", "competitions/prize"), ("mine", "prize")])
def test_it_finds_the_wheels_and_the_test_challenges(tmp_path, data, competition):
    wheel, challenges = (
        write_json(tmp_path / name, 0) for name in (f"{data}/{WHEEL}", f"{competition}/{CHALLENGES}")
    )
    write_json(tmp_path / competition / "arc-agi_training_challenges.json", 0)
    given, more = parse_arguments(["--society", "geo", "--hours", "1", "--input", str(tmp_path)])
    assert (given.wheels, given.challenges, more) == (wheel.parent, challenges, ["--society", "geo"])


def test_it_prefers_the_competitions_file_and_does_not_guess_between_two(tmp_path, capsys):
    words = ["--hours", "1", "--input", str(tmp_path)]
    for name in (f"datasets/me/mine/{WHEEL}", f"datasets/me/mine/{CHALLENGES}", f"competitions/a/{CHALLENGES}"):
        challenges = write_json(tmp_path / name, 0)
    assert parse_arguments(words)[0].challenges == challenges
    write_json(tmp_path / "competitions/b" / CHALLENGES, 0)
    with pytest.raises(SystemExit, match="2"):
        parse_arguments(words)
    assert "several files match" in capsys.readouterr().err


@pytest.mark.parametrize("order", ["{} c.json --hours 1 --learn", "--hours 1 --learn {} c.json"])
def test_paths_that_are_given_are_used(tmp_path, order):
    write_json(tmp_path / WHEEL, 0)
    given, more = parse_arguments([word.format(tmp_path) for word in order.split()])
    assert (given.wheels, given.challenges, more) == (tmp_path, Path("c.json"), ["--learn"])
