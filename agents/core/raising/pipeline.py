"""The whole raising: rounds of trials, and then the vote.

Each round's results are kept on disk, and the weights are a function of those results alone. So an interrupted
raising goes on by reading them again, and neither that nor the number of jobs changes the weights.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from safetensors import SafetensorError
from safetensors.numpy import load, save

from agents.core.hyperparameters import MAX_LOG_SCALE
from agents.core.meta_weights import MetaWeights
from agents.core.raising.choices import with_chooser
from agents.core.raising.episodes import Rule, core_tasks, distinct, likeliest_canvas
from agents.core.raising.network import with_network
from agents.core.raising.trials import Trials, random_way
from agents.core.raising.vote import Ballots, fitted_vote, shuffled_ballots
from agents.core.upbringing import CoreCurriculum
from agents.learning.mlp import Weights, part_of
from agents.learning.training_inputs import TrainingInputs
from agents.learning.training_tasks import pairs_of
from agents.learning.workers import workers
from agents.minds.warm_up import warm_up
from agents.solver import ShowProgress
from dsl.inputs import InputError, inside
from protocols.storage import write_atomically

Order = tuple[MetaWeights, int, int]

# The numbers below were set by hand, and no measurement of any one of them is on record.

# Trials that start from the same weights, and so can run at once. Each is two of the curriculum's episodes.
_TRIALS_A_ROUND = 4
_EPISODES_A_ROUND = 2 * _TRIALS_A_ROUND
# The first step of the hyperparameters, for each unit by which a trial's scores differ. It falls to zero. A longer
# raising than `_FULL_RATE_ROUNDS` takes smaller steps, so that their noise adds up to no more.
_RATE = 0.12
_FULL_RATE_ROUNDS = 750
# What an upright trial teaches the turned fits, and the other way round.
_SHARED = 0.4
# The chooser is trained after these shares of the rounds, on the choices of at most so many of the latest trials.
_CHOOSER_TIMES = (1 / 16, 1 / 4, 1 / 2, 1)
_KEPT_TRIALS = 5000
# A rule on which every fit has scored less than the first is drawn with the second share of its chance. Such
# trials take longest, and their two fits seldom differ.
_HOPELESS, _HOPELESS_SHARE = 0.05, 0.2
# A list of pairs is drawn so many times as often as a task, whose few pairs are soon used up.
_LIST_PAIRS, _LIST_SHARE = 8, 3.0
# The vote has a round of puzzles for so many rounds of trials, up to the most.
_ROUNDS_A_VOTE, _MOST_VOTE_ROUNDS = 8, 500


def raise_core(
    curriculum: CoreCurriculum, inputs: TrainingInputs, checkpoint: Path, jobs: int, show_progress: ShowProgress
) -> Weights:
    warm_up(show_progress)
    weights = _first_weights(curriculum, inputs.start)
    if inputs.tasks and not any(likeliest_canvas(task.puzzle) for task in inputs.tasks):
        raise InputError(
            "curriculum.tasks: the core cannot predict the size of the outputs in any of these, so it has nothing "
            "to draw on; choose another mind"
        )
    tasks = inputs.tasks or core_tasks()[: curriculum.study_tasks]
    if curriculum.raises_network:
        weights = with_network(weights, curriculum, tasks, checkpoint, jobs, show_progress)
    rules = [rule for rule in map(distinct, inputs.rules or map(pairs_of, tasks)) if len(rule) > 1]
    if rules:
        raising = _Raising(curriculum, rules, checkpoint, jobs, show_progress)
        weights = raising.with_vote(raising.after_trials(weights))
    for file in checkpoint.parent.glob(f"{checkpoint.stem}*"):
        file.unlink(missing_ok=True)
    return weights.as_weights()


def _first_weights(curriculum: CoreCurriculum, start: Weights) -> MetaWeights:
    if not start:
        return MetaWeights.neutral(curriculum.width, curriculum.steps, curriculum.seed)
    with inside("curriculum.start_from"):
        first = MetaWeights.of(start)
        if (first.width, first.steps) != (curriculum.width, curriculum.steps):
            raise InputError(
                f"these weights need width = {first.width} and steps = {first.steps} in the curriculum"
            )
    return first


@dataclass(frozen=True)
class _Raising:
    curriculum: CoreCurriculum
    rules: Sequence[Rule]
    checkpoint: Path
    jobs: int
    show_progress: ShowProgress

    @property
    def rounds(self) -> int:
        return self.curriculum.episodes // _EPISODES_A_ROUND

    def after_trials(self, start: MetaWeights) -> MetaWeights:
        seed, rounds, weights = self.curriculum.seed, self.rounds, start
        rng, best = np.random.default_rng([seed, 4]), np.full(len(self.rules), np.nan)
        latest, uses = deque[Weights](maxlen=_KEPT_TRIALS), start.uses.copy()
        shares = np.array([_LIST_SHARE if len(rule) > _LIST_PAIRS else 1 for rule in self.rules])
        with workers(Trials(self.rules, seed).trial, self.jobs) as trials:
            for done in range(1, rounds + 1):
                chances = shares * np.where(best < _HOPELESS, _HOPELESS_SHARE, 1)
                chosen = rng.choice(len(chances), _TRIALS_A_ROUND, p=chances / chances.sum()).tolist()
                results = self._round("trials", done, trials, weights, chosen)
                np.fmax.at(best, chosen, [each["scores"].max() if each else 0 for each in results])
                rate = _RATE * (1 - done / (rounds + 1)) / max(1, rounds / _FULL_RATE_ROUNDS) ** 0.5
                for result in filter(None, results):
                    latest.append(_shuffled(result, rng) if self.curriculum.shuffled else result)
                    weights = _moved(weights, latest[-1], rate)
                    uses += latest[-1]["uses"]
                if done in [round(rounds * share) for share in _CHOOSER_TIMES]:
                    weights = replace(
                        with_chooser(start, latest, seed), log_scales=weights.log_scales, uses=uses.copy()
                    )
                self.show_progress("raising", done * _EPISODES_A_ROUND, rounds * _EPISODES_A_ROUND)
        return weights

    def with_vote(self, weights: MetaWeights) -> MetaWeights:
        rng, ballots = np.random.default_rng([self.curriculum.seed, 5]), list[Weights]()
        rounds = min(self.rounds // _ROUNDS_A_VOTE, _MOST_VOTE_ROUNDS)
        with workers(Ballots(self.rules, self.curriculum.seed).ballot, self.jobs) as solved:
            for done in range(1, rounds + 1):
                chosen = rng.integers(len(self.rules), size=_TRIALS_A_ROUND).tolist()
                ballots += filter(None, self._round("vote", done, solved, weights, chosen))
                self.show_progress("fitting the vote", done * _TRIALS_A_ROUND, rounds * _TRIALS_A_ROUND)
        ballots = shuffled_ballots(ballots, rng) if self.curriculum.shuffled else ballots
        return replace(weights, vote=fitted_vote(weights.vote, ballots)) if ballots else weights

    def _round(
        self,
        stage: str,
        number: int,
        run: Callable[[Iterable[Order]], Iterator[Weights]],
        weights: MetaWeights,
        rules: Sequence[int],
    ) -> list[Weights]:
        """A result for each rule, from the disk if they are there."""
        file = self.checkpoint.with_stem(f"{self.checkpoint.stem}-{stage}-{number}")
        with suppress(OSError, SafetensorError):
            kept = load(file.read_bytes())
            return [part_of(kept, str(place)) for place in range(len(rules))]
        results = list(run((weights, number * len(rules) + place, rule) for place, rule in enumerate(rules)))
        arrays = {f"{place}.{name}": array for place, each in enumerate(results) for name, array in each.items()}
        write_atomically(file, save(arrays))
        return results


def _moved(weights: MetaWeights, result: Weights, rate: float) -> MetaWeights:
    """With the hyperparameters a step towards the trial's better fit."""
    ahead, behind = (result["scores"] - result["costs"]).tolist()
    shares = np.where(np.arange(2) == result["turned"], 1, _SHARED)
    log_scales = weights.log_scales + rate * (ahead - behind) * np.outer(shares, result["way"])
    return replace(weights, log_scales=log_scales.clip(-MAX_LOG_SCALE, MAX_LOG_SCALE).astype(np.float32))


def _shuffled(result: Weights, rng: Generator) -> Weights:
    """Its scores go to another direction, its uses to other channels, and each test's worth to another test."""
    worth = {"worth": rng.permuted(result["worth"], axis=1)} if "worth" in result else {}
    return result | worth | {"way": random_way(rng), "uses": rng.permutation(result["uses"])}
