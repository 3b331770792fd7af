"""Raising on the user's own tasks: which puzzles are learned from, where the weights start, and what is cached."""

import numpy as np
import pytest
from msgspec import structs

from agents.learning.training_inputs import curriculum_hashes, own_tasks
from agents.learning.training_tasks import content_digest, training_tasks
from agents.learning.weights import read_weights, weights_file
from agents.minds.guidance.networks import GuidanceNetworks
from agents.minds.guidance.sketch import sketch
from agents.minds.training.warm_start import with_tokens
from agents.registry import load_upbringing, parse_upbringing, solver_for, weights_of
from agents.solver import Job
from agents.upbringing import described
from dsl.grid import fingerprint, same
from dsl.inputs import InputError
from dsl.named_sets import NOT_TO_LEARN, held_out_ids
from dsl.sources import load_tasks
from dsl.task_files import task_json
from tests.support import ARC_MINDS, STORED, flip_task, flip_tasks_file, grid, write_json

SHORT = {"study_work": 60_000, "rounds": 4, "topics": {"solved": 1}}


def flip_pairs(number, count):
    return task_json(flip_task(number, tests=count))["test"]


def noise_task(number):
    """No rule leads from its inputs to its outputs, or to their size."""
    rng = np.random.default_rng(number)
    pairs = [
        {"input": rng.integers(1, 10, (3, 3)).tolist(), "output": rng.integers(1, 10, shape).tolist()}
        for shape in ((7, 11), (13, 5), (4, 17), (19, 8))
    ]
    return {"train": pairs[:3], "test": pairs[3:]}


def upbringing(folder, mind="composer", **curriculum):
    short = {"episodes": 8} if mind == "core" else SHORT
    return parse_upbringing({"like": mind, "curriculum": short | curriculum}, folder)


def steps_of(raised):
    """What a raising had to do, as against finding it in the cache."""
    steps = []
    weights_of(raised, lambda doing, *_: steps.append(doing))
    return steps


def test_pair_lists_take_turns_to_give_fresh_puzzles_by_the_seed(tmp_path):
    write_json(tmp_path / "long.json", flip_pairs(0, 40) * 2)
    write_json(tmp_path / "short.json", flip_pairs(1, 3))
    write_json(tmp_path / "task.json", task_json(flip_task(2)))
    puzzles = training_tasks(str(tmp_path), 1000, 0).puzzles
    assert [each.id for each in puzzles[:6]] == ["long", "short", "task", "long", "short", "long"]
    assert len({fingerprint(each.puzzle.test_inputs[0]) for each in puzzles}) == len(puzzles) == 44
    assert {len(each.puzzle.demonstrations) for each in puzzles if each.id == "long"} == {3, 4}
    for each in puzzles:
        assert len(set(map(fingerprint, each.puzzle.inputs))) == len(each.puzzle.inputs)
        assert same(each.answers[0], each.puzzle.test_inputs[0][:, ::-1])
    first, again, other = (content_digest(training_tasks(str(tmp_path), 10, seed).puzzles) for seed in (0, 0, 1))
    assert content_digest(puzzles[:10]) == first == again != other
    assert training_tasks(str(tmp_path), 2, 0).account() == "Tasks left out: 1 of 3 (1 past study_tasks)"


def test_several_sources_take_turns_and_each_counts_in_the_hash(tmp_path):
    for number, name in enumerate("ab"):
        (tmp_path / name).mkdir()
        write_json(tmp_path / name / "same-name.json", flip_pairs(number, 6))
    both = upbringing(tmp_path, tasks=["a", "b"], study_tasks=6)
    puzzles, before = own_tasks(both).puzzles, curriculum_hashes(both)
    for turn, name in enumerate("ab"):
        assert content_digest(puzzles[turn::2]) == content_digest(
            training_tasks(str(tmp_path / name), 3, 0).puzzles
        )
    assert '"tasks":["a","b"]' in described(both.plain())
    write_json(tmp_path / "b/same-name.json", flip_pairs(2, 6))
    assert curriculum_hashes(both) != before


def test_a_bad_pair_far_down_a_list_is_named(tmp_path):
    pairs = flip_pairs(0, 50)
    pairs[44] = {"input": [[1]]}
    write_json(tmp_path / "rule.json", pairs)
    with pytest.raises(InputError, match=r'rule\.json: task rule: pair 45: "output" is missing'):
        training_tasks(str(tmp_path), 10, 0)


def test_held_out_tasks_are_left_out_by_name_and_in_a_folder_by_id(tmp_path):
    named = training_tasks("dev", 1000, 0)
    assert (len(named.puzzles), named.held_out) == (483, 150)
    allowed, held_out = named.puzzles[0].id, held_out_ids()
    assert held_out.isdisjoint(each.id for each in named.puzzles)
    for name in (min(held_out), *NOT_TO_LEARN):
        write_json(tmp_path / f"{name}.json", flip_pairs(0, 5))
    with pytest.raises(InputError, match=r"nothing to learn from.* 2 of 2 \(2 held out"):
        training_tasks(str(tmp_path), 1000, 0)
    write_json(tmp_path / f"{allowed}.json", flip_pairs(0, 5))
    own = training_tasks(str(tmp_path), 1000, 0)
    assert ({each.id for each in own.puzzles}, own.held_out) == ({allowed}, 2)


def test_a_task_without_test_outputs_is_tested_on_its_last_demonstration(tmp_path):
    first, second, third = flip_pairs(0, 3)
    blank = {"input": [[1]]}
    tasks = {
        "none": {"train": [first, second], "test": [blank]},
        "some": {"train": [first], "test": [blank, third]},
        "one pair": {"train": [first], "test": [blank]},
    }
    own = training_tasks(str(write_json(tmp_path / "tasks.json", tasks)), 10, 0)
    assert list(map(task_json, own.puzzles)) == [{"train": [first], "test": [test]} for test in (second, third)]
    assert "1 of 3 (1 with no test output" in own.notes[0]
    assert "So few puzzles" in own.notes[1]


def test_drawn_tasks_are_not_those_of_a_run_with_the_same_seed():
    ours, runs = training_tasks("synthetic", 24, 0).puzzles, load_tasks("synthetic", 24, 0).tasks
    assert len({content_digest([task]) for task in (*ours, *runs)}) == 48


@pytest.mark.parametrize("mind", [*ARC_MINDS, "core"])
def test_each_mind_is_raised_on_a_folder_of_pair_lists_and_solves_a_fresh_task(tmp_path, mind, kernels):
    def recoloured(shift):
        grids = [np.roll(grid("00000;01100;00000;00220;00000"), shift + turn, axis=1) for turn in range(4)]
        return [{"input": each.tolist(), "output": np.where(each == 1, 5, each).tolist()} for each in grids]

    write_json(tmp_path / "pairs/rule.json", recoloured(0))
    raised = upbringing(tmp_path, mind, tasks="pairs", start_from="shipped")
    weights, shipped = weights_of(raised), weights_of(load_upbringing(mind))
    changed = "chooser.w0" if mind == "core" else "prior.w0"
    assert 0 < np.linalg.norm(weights[changed] - shipped[changed]) < np.linalg.norm(shipped[changed]) / 2
    [fresh] = load_tasks(recoloured(1)).tasks
    assert same(solver_for(raised).solve(Job(fresh.puzzle, 400_000)).candidates[0][0].grid, fresh.answers[0])


def test_from_nothing_a_mind_knows_only_its_own_tasks(tmp_path, kernels):
    flip_tasks_file(tmp_path, 3)
    tokens = weights_of(upbringing(tmp_path, tasks="flips.json"))["tokens"].tobytes().split()
    assert b"flip" in tokens
    assert len(tokens) < len(weights_of(load_upbringing("composer"))["tokens"].tobytes().split()) / 5


def test_new_tokens_leave_the_first_weights_opinions_as_they_were(kernels):
    start, puzzle = weights_of(load_upbringing("composer")), flip_task(0).puzzle
    tokens, grown = with_tokens(start, ["flip", "unheard_of"])
    grown["tokens"] = np.frombuffer(" ".join(tokens).encode(), np.uint8)
    before, after = (
        GuidanceNetworks(each).surprises(sketch(puzzle.inputs, puzzle.outputs)) for each in (start, grown)
    )
    assert (tokens[-1], after) == ("unheard_of", [*before[:-2], before[-1], *before[-2:]])


def test_the_caches_follow_the_tasks_content_and_not_their_ids_or_folder(tmp_path, monkeypatch, kernels):
    monkeypatch.setenv("ARC_SOCIETY_CACHE", str(tmp_path / "cache"))
    ids = ("../../escaped", "a/b", "x" * 200)
    tasks = {name: task_json(flip_task(number)) for number, name in enumerate(ids)}
    write_json(tmp_path / "first/tasks.json", tasks)
    mind, core = (upbringing(tmp_path / "first", each, tasks="tasks.json") for each in ("composer", "core"))
    assert (steps_of(mind).count("studying"), steps_of(core)) == (3, ["raising"])
    assert len(list(tmp_path.glob("cache/study/*/*"))) == 3
    assert not list(tmp_path.rglob("escaped"))

    write_json(tmp_path / "second/renamed.json", list(tasks.values()))
    for each in ("composer", "core"):
        assert not steps_of(upbringing(tmp_path / "second", each, tasks="renamed.json"))
    tasks["a/b"]["test"][0]["output"][0][0] = 0
    write_json(tmp_path / "first/tasks.json", tasks)
    assert (steps_of(mind).count("studying"), steps_of(core)) == (1, ["raising"])


def test_the_cache_follows_the_content_of_the_first_weights(tmp_path, kernels):
    flip_tasks_file(tmp_path, 2)
    raised = upbringing(tmp_path, tasks="flips.json", start_from="first.safetensors", width=4)
    first, _ = read_weights(STORED / "composer-1.safetensors", "composer")
    for _ in range(2):
        first["trust"] = first["trust"] + 1
        (tmp_path / "first.safetensors").write_bytes(weights_file(first, raised))
        assert {"studying", "practising"} <= set(steps_of(raised))
        assert not steps_of(raised)


def test_the_label_and_the_journal_hold_no_folder(tmp_path):
    raised = upbringing(tmp_path, tasks="data/pairs", start_from="old/first.safetensors")
    (file := tmp_path / "mine.safetensors").write_bytes(weights_file({"trust": np.ones(1, np.float32)}, raised))
    label = read_weights(file, "composer")[1].curriculum
    assert (label["tasks"], label["start_from"]) == ("pairs", "first.safetensors")
    assert "/" not in described(structs.replace(raised, weights=str(file)).plain())
    assert not {"tasks", "start_from"} & load_upbringing("core").plain()["curriculum"].keys()


@pytest.mark.parametrize(
    ("mind", "curriculum", "cause"),
    [
        ("composer", {"tasks": "nowhere"}, "tasks: .*nowhere: no such file or folder"),
        ("composer", {"tasks": ""}, "length >= 1"),
        ("composer", {"tasks": "generated:mine"}, 'no family "mine"'),
        ("composer", {"tasks": "noise.json"}, "composer solved none of the 2"),
        ("core", {"tasks": "noise.json"}, "cannot predict the size"),
        ("geo", {"tasks": "noise.json"}, "unknown field `tasks`"),
        ("composer", {"start_from": "absent"}, "start_from: .*absent: no such file"),
        ("cells", {"start_from": str(STORED / "composer-1.safetensors")}, "for the mind composer, not cells"),
        ("composer", {"start_from": str(STORED / "composer-1.safetensors")}, "need width = 4 "),
        ("composer", {"start_from": "composer.safetensors"}, "start_from: .*do not have this mind's shapes"),
        ("core", {"start_from": "core.safetensors"}, "start_from: .*do not have the shapes"),
        ("core", {"start_from": "shipped", "steps": 2}, "need width = 16 and steps = 3"),
    ],
)
def test_what_cannot_be_raised_has_one_message(tmp_path, mind, curriculum, cause, kernels):
    write_json(tmp_path / "noise.json", [noise_task(number) for number in range(2)])
    misshapen = weights_file({"trust": np.ones(3, np.float32)}, load_upbringing(mind))
    (tmp_path / f"{mind}.safetensors").write_bytes(misshapen)
    with pytest.raises(InputError, match=cause):
        weights_of(parse_upbringing({"like": mind, "curriculum": curriculum}, tmp_path))
