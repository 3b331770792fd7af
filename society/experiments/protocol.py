"""A protocol, read and checked: its tasks, and the runs that it asks for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from agents.minds.skills.library import Library
from agents.registry import built_in_upbringings, load_upbringing, parse_upbringing
from agents.registry.plugins import Plugins, choose_plugins, using, with_files
from agents.spec import AgentSpec
from agents.upbringing import Upbringing
from broker.rule_choice import choose_rules
from dsl.inputs import InputError, brief, checked, inside, read_toml, repeats
from dsl.sources import is_named, load_tasks
from dsl.task import TaskSet
from society.experiments.document import Arm, Document, Draw
from society.experiments.evolutions import Evolutions
from society.experiments.questions import check_known, check_questions
from society.experiments.trials import Trial
from society.experiments.variations import Variation, leaves
from society.runs.allocation import allocated
from society.runs.budgets import budget_seconds
from society.runs.options import RunOptions, measuring
from society.runs.plan import try_out_rules
from society.runs.roster import Roster, built_in_names, load_roster

# A draw's tasks for each of its seeds.
Drawn = dict[int, TaskSet]


@dataclass(frozen=True)
class Protocol:
    """`content` is the file as it was parsed. An arm's trials on a draw are in the order of the training seeds."""

    content: dict[str, Any]
    document: Document
    draws: dict[str, Drawn]
    trials: tuple[Trial, ...]


def load_protocol(path: Path) -> Protocol:
    with inside(path):
        content, folder = read_toml(path), path.absolute().parent
        document = checked(content, Document)
        if repeats(document.seeds):
            raise InputError("seeds: each is given once")
        upbringings, draws, trials = {}, {}, list[Trial]()
        shared, evolutions = choose_plugins(document.plugins, folder), Evolutions(folder)
        for name, table in document.upbringing.items():
            with using(shared), inside(f"upbringing {name}"):
                upbringings[name] = parse_upbringing(table, folder)
        for name, table in document.draw.items():
            with inside(f"draw {name}"):
                draws[name] = _drawn(checked(table, Draw), folder)
        for name, table in document.arm.items():
            with inside(f"arm {name}"):
                arm = checked(table, Arm)
                library = Library.read(folder / arm.skills) if arm.skills else None
                variation = _variation(arm)
                with using(plugins := with_files(shared, arm.plugins, folder)):
                    roster = _roster(name, arm, variation, upbringings, folder, plugins)
                rules = choose_rules(variation.rules_text(arm.rules), folder)
                options = measuring(budget=arm.budget, rules=rules, blind=arm.blind, learn=arm.learn)
                try_out_rules(options, roster)
                own = list(_trials(name, arm, roster, options, library, document, draws))
                if arm.evolve and document.seeds:
                    raise InputError("an arm that evolves has seeds of its own, so the protocol can have none")
                by_seed = evolutions.of(name, arm, roster).items()
                trials += [
                    replace(trial, seed=seed, evolution=each) for seed, each in by_seed for trial in own
                ] or own
        check_questions(document, trials)
        return Protocol(content, document, draws, tuple(trials))


def _drawn(draw: Draw, folder: Path) -> Drawn:
    if draw.seeds and draw.seed is not None:
        raise InputError("give either seed or seeds")
    if repeats(draw.seeds):
        raise InputError("seeds: each is given once")
    source = draw.tasks if is_named(draw.tasks) or not draw.tasks else folder / draw.tasks
    drawn = {seed: load_tasks(source, draw.limit, seed, draw.families) for seed in draw.seeds or [draw.seed or 0]}
    for task in (task for tasks in drawn.values() for task in tasks.tasks):
        if all(answer is None for answer in task.answers):
            raise InputError(f"task {brief(task.id)} has no test output to score against")
    return drawn


def _variation(arm: Arm) -> Variation:
    with inside("set"):
        variation = Variation(dict(leaves(arm.set)))
        if variation.roster_changes and arm.agents:
            raise InputError("only the agents of a roster file can be changed, so give society in place of agents")
        return variation


def _roster(
    name: str, arm: Arm, variation: Variation, own: dict[str, Upbringing], folder: Path, plugins: Plugins
) -> Roster:
    if bool(arm.society) == bool(arm.agents):
        raise InputError("give either society or agents")
    if arm.evolve and arm.allocation not in (None, "auction"):
        raise InputError("an arm that evolves has the allocation auction")
    if repeats(arm.agents):
        raise InputError("agents: each is named once")
    for agent in arm.agents:
        check_known("upbringing", agent, {*own, *built_in_upbringings()})
        AgentSpec(agent, upbringing=agent).check(folder)
    if arm.agents:
        roster = Roster.of(name, {agent: own.get(agent) or load_upbringing(agent) for agent in arm.agents})
        roster = replace(roster, plugins=plugins)
    else:
        society = arm.society if arm.society in built_in_names() else folder / arm.society
        roster = load_roster(society, changes=variation.roster_changes, plugins=plugins)
    # A protocol names the allocation of a built-in society, so that a change of its default is no confound.
    allocation = arm.allocation or ("shares" if arm.society in built_in_names() else None)
    roster = allocated(roster, "auction" if arm.evolve else allocation, arm.reserve, arm.offers, folder)
    return replace(roster.at(budget_seconds(arm.budget)), window=arm.window or roster.window)


def _trials(
    name: str,
    arm: Arm,
    roster: Roster,
    options: RunOptions,
    library: Library | None,
    document: Document,
    draws: dict[str, Drawn],
) -> Iterator[Trial]:
    for draw in dict.fromkeys(arm.draws or draws):
        check_known("draw", draw, draws)
        if not arm.blind and any(task.held_out for tasks in draws[draw].values() for task in tasks.tasks):
            raise InputError(f"draw {draw} has held-out tasks, so the arm must be blind")
        for seed, (draw_seed, tasks) in product(document.seeds or [None], draws[draw].items()):
            raised = roster if seed is None else roster.reseeded(seed)
            named_seed = draw_seed if len(draws[draw]) > 1 else None
            yield Trial(name, draw, named_seed, seed, tasks, raised, replace(options, seed=draw_seed), library)
