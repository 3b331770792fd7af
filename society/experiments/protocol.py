"""A protocol, read and checked: its tasks, and the runs that it asks for."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agents.minds.skills.library import Library
from agents.registry import built_in_upbringings, load_upbringing, parse_upbringing
from agents.spec import AgentSpec
from agents.upbringing import Upbringing
from broker.rule_choice import choose_rules
from dsl.inputs import InputError, brief, checked, inside, read_toml, repeats
from dsl.sources import is_named, load_tasks
from dsl.task import TaskSet
from society.experiments.document import Arm, Document, Draw
from society.runs.budgets import budget_seconds
from society.runs.options import RunOptions, measuring
from society.runs.plan import try_out_rules
from society.runs.roster import Roster, built_in_names, load_roster


@dataclass(frozen=True)
class Trial:
    """One arm on one draw, with one training seed or with its upbringings' own."""

    arm: str
    draw: str
    seed: int | None
    roster: Roster
    options: RunOptions
    library: Library | None

    @property
    def name(self) -> str:
        return "+".join(map(str, (self.arm, self.draw, *(() if self.seed is None else (self.seed,)))))


@dataclass(frozen=True)
class Protocol:
    """`content` is the file as it was parsed."""

    content: dict[str, Any]
    document: Document
    draws: dict[str, TaskSet]
    trials: tuple[Trial, ...]

    def trials_of(self, arm: str, draw: str) -> list[Trial]:
        return [trial for trial in self.trials if (trial.arm, trial.draw) == (arm, draw)]


def load_protocol(path: Path) -> Protocol:
    with inside(path):
        content, folder = read_toml(path), path.absolute().parent
        document = checked(content, Document)
        if repeats(document.seeds):
            raise InputError("seeds: each is given once")
        upbringings, draws, trials = {}, {}, list[Trial]()
        for name, table in document.upbringing.items():
            with inside(f"upbringing {name}"):
                upbringings[name] = parse_upbringing(table, folder)
        for name, table in document.draw.items():
            with inside(f"draw {name}"):
                draws[name] = _tasks(checked(table, Draw), folder)
        for name, table in document.arm.items():
            with inside(f"arm {name}"):
                arm = checked(table, Arm)
                library = Library.read(folder / arm.skills) if arm.skills else None
                trials += _trials(
                    name, arm, _roster(name, arm, upbringings, folder), library, document, draws, folder
                )
        protocol = Protocol(content, document, draws, tuple(trials))
        _check_questions(protocol)
        return protocol


def _tasks(draw: Draw, folder: Path) -> TaskSet:
    source = draw.tasks if is_named(draw.tasks) or not draw.tasks else folder / draw.tasks
    tasks = load_tasks(source, draw.limit, draw.seed, draw.families)
    for task in tasks.tasks:
        if all(answer is None for answer in task.answers):
            raise InputError(f"task {brief(task.id)} has no test output to score against")
    return tasks


def _roster(name: str, arm: Arm, own: dict[str, Upbringing], folder: Path) -> Roster:
    if bool(arm.society) == bool(arm.agents):
        raise InputError("give either society or agents")
    if repeats(arm.agents):
        raise InputError("agents: each is named once")
    for agent in arm.agents:
        _check_known("upbringing", agent, {*own, *built_in_upbringings()})
        AgentSpec(agent, upbringing=agent).check(folder)
    if arm.agents:
        roster = Roster.of(name, {agent: own.get(agent) or load_upbringing(agent) for agent in arm.agents})
    else:
        roster = load_roster(arm.society if arm.society in built_in_names() else folder / arm.society)
    return replace(roster.at(budget_seconds(arm.budget)), window=arm.window or roster.window)


def _trials(
    name: str,
    arm: Arm,
    roster: Roster,
    library: Library | None,
    document: Document,
    draws: dict[str, TaskSet],
    folder: Path,
) -> Iterator[Trial]:
    rules = choose_rules(arm.rules, folder)
    for draw in dict.fromkeys(arm.draws or draws):
        _check_known("draw", draw, draws)
        if not arm.blind and any(task.held_out for task in draws[draw].tasks):
            raise InputError(f"draw {draw} has held-out tasks, so the arm must be blind")
        draw_seed = document.draw[draw].get("seed", 0)
        options = measuring(budget=arm.budget, rules=rules, seed=draw_seed, blind=arm.blind, learn=arm.learn)
        try_out_rules(options, roster)
        for seed in document.seeds:
            yield Trial(name, draw, seed, roster.reseeded(seed), options, library)
        if not document.seeds:
            yield Trial(name, draw, None, roster, options, library)


def _check_questions(protocol: Protocol) -> None:
    document = protocol.document
    for contrast in document.contrast:
        with inside(f"contrast {brief(contrast.name)}"):
            if contrast.first in contrast.rivals:
                raise InputError("it sets an arm against itself")
            for arm in (contrast.first, *contrast.rivals):
                _check_run(protocol, arm, contrast.draw, contrast.family)
    for figure in document.figure:
        with inside(f"figure {brief(figure.name)}"):
            roster = _check_run(protocol, figure.arm, figure.draw, figure.family)
            if figure.agent or figure.measure == "reputation":
                _check_known("agent", figure.agent, [agent.name for agent in roster.agents if not agent.shadow])
            if figure.measure in ("by_generator", "aliases") and not protocol.draws[figure.draw].tasks[0].program:
                raise InputError(f"only generated tasks have {figure.measure}")
    for name, count in repeats(contrast.name for contrast in document.contrast):
        raise InputError(f"{count} contrasts are named {brief(name)}")


def _check_run(protocol: Protocol, arm: str, draw: str, family: str) -> Roster:
    _check_known("draw", draw, protocol.draws)
    _check_known("arm", arm, protocol.document.arm)
    if family:
        _check_known("family", family, {task.family for task in protocol.draws[draw].tasks} - {""})
    trials = protocol.trials_of(arm, draw)
    if not trials:
        raise InputError(f"arm {arm} does not run on draw {draw}")
    return trials[0].roster


def _check_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"no {kind} {brief(name)}; there are {', '.join(sorted(known)) or 'none'}")
