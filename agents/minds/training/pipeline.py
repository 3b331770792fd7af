"""From a curriculum to a mind's weights."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from agents.learning.cache import cache_folder, code_digest
from agents.learning.mlp import Weights, part_of
from agents.learning.training_inputs import TrainingInputs
from agents.minds.guidance.inputs import names_in
from agents.minds.training.curriculum import ArcCurriculum
from agents.minds.training.examples import Topic, generated_topic, studied_topic
from agents.minds.training.fit_prior import fit_prior, token_list
from agents.minds.training.fit_promise import fit_promise
from agents.minds.training.fit_trust import fit_trust
from agents.minds.training.fit_values import fit_values
from agents.minds.training.study import Study, StudyRecord, study
from agents.minds.training.warm_start import check_start, with_tokens
from agents.minds.warm_up import warm_up
from agents.solver import ShowProgress
from dsl.generated import FAMILIES
from dsl.inputs import InputError
from dsl.named_sets import learnable_tasks

# Programs drawn from a generated family to learn which tokens it has. With fewer, rare tokens are missed. Set by
# hand.
_SAMPLES = 40


def train_mind(
    mind: str,
    search: Study,
    curriculum: ArcCurriculum,
    inputs: TrainingInputs,
    jobs: int,
    show_progress: ShowProgress,
) -> Weights:
    """The study takes nearly all the time. It is kept task by task, for any curriculum that asks for it."""
    if inputs.start:
        check_start(inputs.start, curriculum)
    warm_up(show_progress)
    folder = cache_folder(f"study/{mind}-{curriculum.study_work}-{code_digest()}{inputs.start_digest}")
    tasks = inputs.tasks or learnable_tasks()[: curriculum.study_tasks]
    records = study(search, tasks, curriculum.study_work, folder, jobs, show_progress)
    if inputs.tasks and not any(record.is_solved for record in records):
        # It would learn only to pass on such tasks.
        raise InputError(
            f"curriculum.tasks: the mind {mind} solved none of the {len(tasks):,} that it studied, so it has "
            "nothing to learn from; give it more study_work, add easier tasks, or choose another mind"
        )
    # The matrices are small, and on a busy machine BLAS's threads mostly wait for each other.
    with threadpool_limits(1):
        return fit_networks(records, curriculum, show_progress, inputs.start)


def fit_networks(
    records: Sequence[StudyRecord],
    curriculum: ArcCurriculum,
    show_progress: ShowProgress,
    start: Weights | None = None,
) -> Weights:
    topics = {name: topic for name in curriculum.topics.shares() if (topic := _topic(name, records))}
    if not topics:
        raise InputError("the study found nothing to practise on: give it more tasks or work, or add a topic")
    tokens, first = token_list(topics), Weights()
    if start:
        tokens, first = with_tokens(start, tokens)
    networks = {
        "prior": fit_prior(topics, tokens, curriculum, part_of(first, "prior"), show_progress),
        "promise": fit_promise(records, curriculum, part_of(first, "promise")),
    }
    names = {"tokens": tokens}
    studied = sorted({step.search for each in records for step in each.steps} if curriculum.rounds else ())
    if searches := names_in(first["searches"]) if "searches" in first else studied:
        names["searches"], networks["value"] = searches, part_of(first, "value")
        if studied:
            networks["value"] = fit_values(records, searches, curriculum, networks["value"])
    return {
        **{key: np.frombuffer(" ".join(each).encode(), np.uint8) for key, each in names.items()},
        "trust": fit_trust(records, curriculum.study_work, first.get("trust")),
        **{f"{network}.{name}": matrix for network, own in networks.items() for name, matrix in own.items()},
    }


def _topic(name: str, records: Sequence[StudyRecord]) -> Topic | None:
    if name in FAMILIES:
        return generated_topic(name, np.random.default_rng(0), _SAMPLES)
    return studied_topic(records, solved=name == "solved")
