"""From a protocol's journals to its result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from broker.journal.replay import Replay
from broker.reports.records import LotRecord, RoundRecord
from broker.reports.summary import Summary
from dsl.task import Task
from society.experiments.document import Contrast, Figure, Measure
from society.experiments.protocol import Protocol
from society.experiments.result import ArmResult, ContrastResult, FigureResult, Result
from society.results.bootstrap import Scores, paired_interval

_DECIMALS = 6


@dataclass(frozen=True)
class _Played:
    """For each task, its counts by measure and agent; the agent "" is the whole society."""

    summary: Summary
    counts: list[Counter[tuple[Measure, str]]]


def analyse(name: str, protocol: Protocol, runs: Path) -> Result:
    analysis, document = _Analysis(protocol, runs), protocol.document
    return Result(
        name=name,
        title=document.title,
        contrasts=tuple(map(analysis.contrast, document.contrast)),
        figures=tuple(map(analysis.figure, document.figure)),
        arms=tuple(analysis.arm(arm, draw) for arm, draw in analysis.played),
    )


class _Analysis:
    def __init__(self, protocol: Protocol, runs: Path) -> None:
        self._draws = protocol.draws
        self.played: dict[tuple[str, str], list[_Played]] = {}
        for trial in protocol.trials:
            replay, tasks = Replay.of(runs / trial.name), protocol.draws[trial.draw].tasks
            counts = [_counts(*pair) for pair in zip(replay.rounds(unseal=True), tasks, strict=True)]
            self.played.setdefault((trial.arm, trial.draw), []).append(_Played(replay.summary(), counts))

    def contrast(self, contrast: Contrast) -> ContrastResult:
        first = self._values(contrast.first, contrast.draw, contrast.family)
        rivals = {arm: self._values(arm, contrast.draw, contrast.family) for arm in contrast.rivals}
        best = max(rivals, key=lambda arm: _total(rivals[arm]))
        interval = paired_interval(first, list(rivals.values()))
        difference, low, high = (round(100 * value, _DECIMALS) for value in interval)
        gaps = (first - rivals[best]).mean(axis=0).round(_DECIMALS)
        return ContrastResult(
            name=contrast.name,
            primary=contrast.primary,
            difference_pp=difference,
            low=low,
            high=high,
            clears=low > 0,
            draw=contrast.draw,
            tasks=len(gaps),
            first=contrast.first,
            other=best,
            first_solved=_total(first),
            other_solved=_total(rivals[best]),
            only_first=int((gaps > 0).sum()),
            only_other=int((gaps < 0).sum()),
            published=contrast.published,
        )

    def figure(self, figure: Figure) -> FigureResult:
        if figure.measure == "reputation":
            agents = (agent for run in self.played[figure.arm, figure.draw] for agent in run.summary.agents)
            value = fmean(agent.reputation or 0 for agent in agents if agent.name == figure.agent)
        else:
            value = _total(self._values(figure.arm, figure.draw, figure.family, figure.measure, figure.agent))
        return FigureResult(figure.name, value, figure.published)

    def arm(self, arm: str, draw: str) -> ArmResult:
        solved, tasks = _total(self._values(arm, draw)), len(self._draws[draw].tasks)
        cost = fmean(run.summary.cpu_seconds_per_task or 0.0 for run in self.played[arm, draw])
        return ArmResult(arm, draw, tasks, solved, round(solved / tasks, _DECIMALS), round(cost, _DECIMALS))

    def _values(
        self, arm: str, draw: str, family: str = "", measure: Measure = "solved", agent: str = ""
    ) -> Scores:
        chosen = [family in ("", task.family) for task in self._draws[draw].tasks]
        values = [[counts[measure, agent] for counts in run.counts] for run in self.played[arm, draw]]
        return np.array(values, float)[:, chosen]


def _total(values: Scores) -> float:
    return round(float(values.sum(axis=1).mean()), _DECIMALS)


def _counts(record: RoundRecord, task: Task) -> Counter[tuple[Measure, str]]:
    """A task with several test inputs counts each as its share of one."""
    counts = Counter(key for lot in record.scored_lots for key in set(_what_happened(lot, task.program)))
    return Counter({key: count / len(record.scored_lots) for key, count in counts.items()})


def _what_happened(lot: LotRecord, generator: str) -> Iterator[tuple[Measure, str]]:
    programs = {
        agent: program
        for agent, opening in lot.openings.items()
        for guess, program in opening.guesses_with_programs()
        if guess.grid == lot.answer and agent in lot.seats
    }
    for agent, program in programs.items():
        yield from (("solved", agent), ("by_generator" if program == generator else "aliases", agent))
    if lot.solved:
        yield from (("solved", ""), ("by_generator" if generator in programs.values() else "aliases", ""))
    yield from (("no_bid", agent) for agent in lot.seats.keys() - lot.sealed)
    if not lot.sealed & lot.seats.keys():
        yield "no_bid", ""
    for payment in lot.payments:
        measure: Measure = "hires" if payment.reason == "help" else "slashed" if payment.amount < 0 else "paid"
        yield from ((measure, payment.agent), (measure, ""))
