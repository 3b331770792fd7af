import csv
import json

import pandas as pd
import pytest

import society as api
from broker.events import DeadlineMissed
from protocols.messages import Commit
from protocols.values import Amount
from tests.broker.harness import Harness
from tests.journals import HOSTILE, SECRET_ID, saved, varied_run
from tests.support import ROOT, flip_task, society

READERS = {"csv": pd.read_csv, "jsonl": lambda path: pd.read_json(path, lines=True)}


@pytest.fixture
def run_dir(tmp_path):
    return saved(varied_run(), tmp_path / "run")


@pytest.mark.parametrize("format", READERS)
def test_tables_load_into_pandas_and_agree_with_the_summary(run_dir, tmp_path, format):
    assert society("export", run_dir, "--format", format, "--out", tmp_path / "out", "--unseal").returncode == 0
    summary, tables = api.replay(run_dir).summary(), api.replay(run_dir).tables(unseal=True)
    frames = {name: READERS[format](tmp_path / "out" / f"{name}.{format}") for name in tables}
    for name, frame in frames.items():
        assert (list(frame.columns), len(frame)) == (list(tables[name][0]), len(tables[name]))
        assert all(f"`{column}`" in (ROOT / "docs/export.md").read_text() for column in frame if name != "agents")
    assert frames["lots"].groupby("round").solved.mean().mean() == summary.pass_at_2 == 0.6
    earned = frames["payments"].groupby("agent").amount.sum().to_dict()
    assert earned == {agent.name: agent.earned for agent in summary.agents if not agent.shadow}
    assert frames["agents"].set_index("agent").earned["a"] == earned["a"]
    third = frames["bids"].query("round == 3")
    assert third[["agent", "guess", "confidence", "right"]].values.tolist() == [
        ["a", 1, 0.5, False],
        ["a", 2, 0.4, False],
        ["constructor", 1, 0.1, True],
    ]
    assert third.attempt.fillna(0).tolist() == [1, 2, 0]


def test_text_stays_text_and_held_out_rows_stay_out(run_dir, tmp_path):
    for format in READERS:
        for file in api.export(run_dir, format=format, out=tmp_path / format).iterdir():
            assert not any(hidden in file.read_text() for hidden in ("secret", "\x1b", "\u202e"))
    with (tmp_path / "csv/bids.csv").open(newline="") as file:
        [row, _] = [row for row in csv.DictReader(file) if row["round"] == "2"]
    assert row["task"] == row["program"] == "'" + HOSTILE.replace("\x1b", r"\x1b").replace("\u202e", r"\u202e")
    assert pd.read_csv(tmp_path / "csv/payments.csv").amount.min() < 0
    assert READERS["jsonl"](tmp_path / "jsonl/lots.jsonl").task[1] == HOSTILE
    assert "\x1b" not in api.export(run_dir, format="html", out=tmp_path / "run.html").read_text()


def test_each_agent_has_a_row_for_each_round_and_its_figures_end_at_the_summary(run_dir):
    replay = api.replay(run_dir)
    frame = pd.DataFrame(replay.tables(unseal=True)["agent_rounds"])
    assert frame.groupby("agent").right.agg(list).to_dict() == {
        "a": [1, 1, 0, 1, 0],
        "constructor": [1, 0, 1, 1, 0],
        "shade": [0, 0, 0, 0, 1],
    }
    assert frame.query("shadow")[["balance", "reputation"]].isna().all(axis=None)
    market = varied_run().ledger.market
    for agent in replay.summary().agents[:2]:
        own = frame[frame.agent == agent.name]
        assert (own.earned.sum(), own.reputation.iloc[-1]) == (agent.earned, agent.reputation)
        assert own.balance.iloc[-1] == market.balances[agent.name]
        assert own.balance.diff()[1:].tolist() == own.earned[1:].tolist()


def test_running_figures_do_not_tell_how_a_held_out_round_went(run_dir):
    rows = [row for row in api.replay(run_dir).tables()["agent_rounds"] if row["agent"] == "a"]
    assert [(row["round"], row["balance"] is None, row["reputation"] is None) for row in rows] == [
        (1, False, False),
        (2, False, False),
        (3, False, False),
        (5, True, True),
    ]


def test_every_way_of_not_bidding_has_its_word(tmp_path):
    harness = Harness([flip_task(0)], ("bid", "failed", "late", "passed", "unrevealed"))
    harness.commit("bid", 1)
    harness.commit("unrevealed", 1)
    harness.send("failed", Commit(1, trouble=True, cpu_seconds=0.5, work=9, costs={"tokens": 3}))
    harness.pass_("passed", 1)
    harness.record(DeadlineMissed(1, "bids"))
    harness.reveal("bid", 1)
    harness.record(DeadlineMissed(1, "reveals"))
    frame = pd.read_csv(
        api.export(saved(harness, tmp_path / "run"), format="csv", out=tmp_path / "agent_rounds.csv")
    )
    assert frame.action.tolist() == frame.agent.tolist() == list(harness.keys)
    assert frame.loc[1, ["cpu_seconds", "work", "costs"]].tolist() == [0.5, 9, '{"tokens": 3.0}']
    assert frame.earned[4] < 0 < frame.earned[0]


def test_amounts_in_yocto_load_too(tmp_path):
    run_dir = saved(varied_run(bounty=Amount(10**24)), tmp_path / "run")
    for format, read in READERS.items():
        file = api.export(run_dir, format=format, out=tmp_path / f"payments.{format}")
        assert read(file).amount.astype(float).max() == 5e23


@pytest.mark.parametrize("settings", [{}, {"blind": True}, {"rules": "paper"}])
def test_leaving_out_a_shadow_changes_nothing(tmp_path, settings):
    replay = api.replay(saved(varied_run(**settings), tmp_path / "run"))
    assert replay.submission(without=["shade"]) == replay.submission()


def test_a_submission_of_one_agent_or_without_one(run_dir, tmp_path):
    answers = {task.id: task.answers for task in varied_run().tasks}

    def solved(*flags):
        out = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        assert society("export", run_dir, "--format", "submission", "--out", out, *flags).returncode == 0
        made = json.loads(out.read_text())
        assert [len(entries) for entries in made.values()] == [1, 1, 1, 1, 2]
        return {task for task, entries in made.items() if answers[task][0].tolist() in entries[0].values()}

    assert solved() == {"task-1", HOSTILE, SECRET_ID}
    assert solved("--agent", "shade") == {"task-5"}
    assert solved("--without", "a") == {"task-1", "task-3", SECRET_ID}
    assert solved("--without", "a", "--without", "constructor") == set()


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"format": "xlsx"}, "the format is one of"),
        ({"format": "csv", "agent": "a"}, "agent does not go with the format csv"),
        ({"format": "csv", "table": "rounds"}, "the table is one of"),
        ({"format": "submission", "without": ["b"]}, 'no agent "b"; there are a, constructor, shade'),
        ({"format": "submission", "agent": "a", "without": ["a"]}, "not both"),
        ({"format": "html", "protocols": ["none.toml"]}, "no such file"),
    ],
)
def test_bad_choices_write_nothing(run_dir, tmp_path, choices, cause):
    with pytest.raises(api.InputError, match=cause):
        api.export(run_dir, out=tmp_path / "out", **choices)
    assert list(tmp_path.iterdir()) == [run_dir]


def test_a_name_of_the_other_table_format_is_refused(run_dir, tmp_path):
    with pytest.raises(api.InputError, match="another format than csv"):
        api.export(run_dir, format="csv", out=tmp_path / "bids.jsonl")


def test_an_export_never_overwrites(run_dir):
    for out in (run_dir, run_dir / "journal.db"):
        with pytest.raises(api.InputError, match="already exists"):
            api.export(run_dir, format="csv", out=out)


def test_tasks_and_rounds_draw_themselves_unless_held_out(run_dir):
    [task] = api.load_tasks("synthetic", limit=1)
    assert task._repr_html_().count("<svg") == 2 * len(task.puzzle.inputs)
    drawn = api.replay(run_dir).round(2)._repr_html_()
    assert (drawn.count("<svg"), "<img" in drawn, "&lt;img" in drawn) == (8, False, True)
    [hidden] = api.load_tasks("dev-check", limit=1)
    assert not any(told in hidden._repr_html_() + repr(hidden) for told in ("<svg", hidden.id, "array"))
