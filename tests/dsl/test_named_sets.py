import pytest

from dsl.inputs import InputError
from dsl.sources import load_tasks


@pytest.mark.parametrize(
    ("name", "tasks", "held_out"),
    [
        ("arc1-train", 400, 94),
        ("arc2-new", 233, 55),
        ("dev", 633, 149),
        ("dev-study", 484, 0),
        ("dev-check", 149, 149),
        ("arc1-eval", 400, 400),
        ("arc2-eval", 120, 120),
    ],
)
def test_each_set_has_its_size_and_its_held_out_tags(name, tasks, held_out):
    tags = [task.held_out for task in load_tasks(name).tasks]
    assert (len(tags), sum(tags)) == (tasks, held_out)


def test_no_sealed_task_is_in_dev():
    dev, sealed = ({task.id for task in load_tasks(name).tasks} for name in ("dev", "arc1-eval"))
    shared = len(dev & sealed)
    assert shared == 0


def test_the_default_is_a_seeded_sample_of_tasks_open_to_study():
    first, again, other = ([task.id for task in load_tasks(None, seed=seed).tasks] for seed in (0, 0, 1))
    allowed = {task.id for task in load_tasks("arc1-train").tasks if not task.held_out}
    assert len(set(first)) == 20
    assert first == again != other
    assert {*first, *other} <= allowed


def test_a_mistyped_name_lists_the_sets():
    with pytest.raises(InputError, match=r"arc1-trian: no such file.*arc1-train"):
        load_tasks("arc1-trian")
