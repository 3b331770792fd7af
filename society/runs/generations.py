"""A run's living members: the launch of each, the child that follows from a birth, and the society that they make.

It follows the journal's events, and so is made again when a run resumes. A child depends only on its parent, its
name, the run's seed and the round after which it was born.
"""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from agents.learning.weights import weights_file
from agents.minds.base.searching import Searching
from agents.offers.training import Snapshots
from agents.registry import weights_of
from agents.registry.plugins import using
from agents.spec import NAMED_OFFERS, Launch
from agents.upbringing import Learner, PlainUpbringing
from broker import events
from broker.reports.run_history import RunHistory
from protocols.run_folder import RunFolder, agent_process
from protocols.storage import write_atomically
from society.population.member import Member
from society.population.mutation import child_of
from society.population.society_folder import Manifest, SocietyWriter
from society.runs.plan import Plan

# The keys of a curriculum that name files, which its weights no longer need.
_FILE_KEYS = ("tasks", "start_from")


class Generations:
    def __init__(self, plan: Plan, folder: RunFolder) -> None:
        self._plan, self._folder = plan, folder
        self._founders = {agent.name: plan.launch_of(agent, folder.path) for agent in plan.roster.agents}
        self._living = {name: Member(launch.spec, launch.upbringing) for name, launch in self._founders.items()}
        self._founder_of = {name: name for name in self._founders}
        self._weights_of = cache(self._first_weights)

    def launches(self) -> Iterator[Launch]:
        return map(self.launch_of, self._living)

    def launch_of(self, name: str) -> Launch:
        member, trains_in = self._living[name], str(self._state(name).absolute()) if self._plan.saves_as else ""
        founder = self._founders[self._founder_of[name]]
        return replace(founder, spec=member.agent, upbringing=member.upbringing, trains_in=trains_in)

    def follow(self, event: events.Event) -> None:
        if isinstance(event, events.Born):
            self._bear(event)
        elif isinstance(event, events.Died):
            self._living.pop(event.agent, None)
            self._founder_of.pop(event.agent, None)

    def save(self, history: RunHistory) -> None:
        """As `history` has left it. A society that has died out does not take the place of the last that lived."""
        if all(member.agent.shadow for member in self._living.values()):
            return
        roster, folder = self._plan.roster, self._folder.path.resolve().with_name(self._plan.saves_as)
        writer = SocietyWriter(folder)
        plugins = [os.path.relpath(each.path, roster.folder) for each in roster.plugins if not each.module]
        needs_home = plugins or not all(member.agent.upbringing for member in self._living.values())
        skills = [self._plan.library_file or self._folder.skills, self._folder.first_skills]
        library = next((file for file in skills if file.is_file()), None)
        writer.commit(
            Manifest(
                rounds=history.tally.tasks,
                roster={
                    "window": roster.window,
                    "allocation": "auction",
                    "reserve": roster.reserve,
                    "plugins": plugins,
                },
                home=os.path.relpath(roster.folder.resolve(), folder) if needs_home else ".",
                skills=writer.add(library.read_bytes(), ".json") if library else "",
                members=tuple(self._saved(member, history, writer) for member in self._living.values()),
            )
        )

    def _state(self, name: str) -> Path:
        return self._folder.state(agent_process(name, member=True))

    def _bear(self, born: events.Born) -> None:
        """The parent keeps only its last snapshots, so the child has a copy of the one that it starts from."""
        founder = self._founder_of[born.agent] = self._founder_of[born.parent]
        is_mind = bool(self._founders[founder].spec.upbringing)
        searches = is_mind and isinstance(self._plan.roster.upbringings[founder], Searching)
        first = self._founders[founder].upbringing if searches else None
        child = child_of(self._living[born.parent], born.agent, self._plan.settings.seed, first)
        inherited = self._state(born.agent).absolute() / "first-offers.safetensors"
        if not inherited.exists() and (network := Snapshots(self._state(born.parent)).as_of(born.round)):
            write_atomically(inherited, network)
        if inherited.exists():
            child = replace(child, agent=replace(child.agent, offers=str(inherited)))
        self._living[born.agent] = child

    def _saved(self, member: Member, history: RunHistory, writer: SocietyWriter) -> Member:
        agent, name, economy = member.agent, member.agent.name, self._plan.settings.economy
        network = Snapshots(self._state(name)).as_of(history.tally.tasks)
        if not network and agent.offers not in ("", *NAMED_OFFERS):
            network = (self._plan.roster.folder / agent.offers).read_bytes()
        if network:
            agent = replace(agent, offers=writer.add(network))
        if not agent.shadow:
            balance = history.balance(name) if economy and not economy.control else None
            agent = replace(agent, balance=balance, reputation=history.reputation(name))
        upbringing = member.upbringing
        if upbringing and (weights := self._weights_of(self._founder_of[name])):
            upbringing = _without_files(upbringing) | {"weights": writer.add(weights)}
        return Member(agent, upbringing, member.parent)

    def _first_weights(self, founder: str) -> bytes:
        """As a file. Shipped ones are saved too, since another version may ship others."""
        upbringing = self._plan.roster.upbringings[founder]
        if not isinstance(upbringing, Learner):
            return b""
        if upbringing.weights:
            return Path(upbringing.weights).read_bytes()
        with using(self._plan.roster.plugins):
            return weights_file(weights, upbringing) if (weights := weights_of(upbringing)) else b""


def _without_files(upbringing: PlainUpbringing) -> PlainUpbringing:
    if not (curriculum := upbringing.get("curriculum")):
        return upbringing
    return upbringing | {"curriculum": {key: value for key, value in curriculum.items() if key not in _FILE_KEYS}}
