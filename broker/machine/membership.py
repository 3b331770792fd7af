"""Who is in a run. A name belongs to one key for the whole run, so nobody inherits another's record."""

from collections.abc import Iterable
from dataclasses import dataclass

from protocols.messages import NOT_JOINED, Join
from protocols.outcomes import require
from protocols.values import BROKER_NAME


@dataclass
class _Agent:
    shadow: bool
    helps: bool
    last_number: int
    judging_key: bytes | None
    follows: bool
    offers: bool
    present: bool = True


class Membership:
    """`members` are the roster's agents and their descendants, while they live. `newborn` have yet to join."""

    def __init__(self, members: dict[str, bytes], max_agents: int) -> None:
        self.members = set(members)
        self.newborn: set[str] = set()
        self._dead: set[str] = set()
        self._names = {key: name for name, key in members.items()}
        self._agents: dict[str, _Agent] = {}
        self._max_agents = max_agents

    def name_of(self, key: bytes) -> str:
        """Refuses a key whose agent is not present."""
        name = self._names.get(key, "")
        require(self.is_present(name), NOT_JOINED)
        return name

    def has_joined(self, name: str) -> bool:
        return name in self._agents

    def is_present(self, name: str) -> bool:
        return name in self._agents and self._agents[name].present

    def may_depart(self, name: str) -> bool:
        return self.is_present(name) or name in self.newborn

    def helps(self, name: str) -> bool:
        return self.is_present(name) and self._agents[name].helps

    def judges(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those of them who can be hired to judge, with their keys."""
        return {name: key for name in names if self.helps(name) and (key := self._agents[name].judging_key)}

    def followers(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._agents[name].follows]

    def buyers(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self._agents[name].offers]

    def is_news(self, name: str, number: int) -> bool:
        """False for a join or leave that was retried, replayed or overtaken."""
        return name not in self._agents or number > self._agents[name].last_number

    def present(self, shadow: bool | None = None) -> tuple[str, ...]:
        agents = sorted(self._agents.items())
        return tuple(name for name, agent in agents if agent.present and shadow in (None, agent.shadow))

    def is_gathered(self, guests: int) -> bool:
        """Whether the whole roster has joined, and this many more are present."""
        return self.members <= self._agents.keys() and len(set(self.present()) - self.members) >= guests

    def is_taken(self, name: str) -> bool:
        return name == BROKER_NAME or name in self._dead or name in self._names.values()

    def check_join(self, key: bytes, join: Join) -> None:
        require(join.name not in self._dead, f"{join.name} could not pay, and has left this run for good")
        if key in self._names:
            require(self._names[key] == join.name, f"the key belongs to {self._names[key]}")
        else:
            require(not self.is_taken(join.name), f"the name {join.name} is taken")
            require(len(self._names) < self._max_agents, f"a run has at most {self._max_agents} agents")
        if join.name in self._agents:
            require(self._agents[join.name].shadow == join.shadow, "an agent stays a shadow, or stays ranked")

    def join(self, key: bytes, number: int, join: Join) -> None:
        self._names[key] = join.name
        self.newborn.discard(join.name)
        self._agents[join.name] = _Agent(
            join.shadow, join.helps, number, key if join.judges else None, join.follows, join.offers
        )

    def leave(self, name: str, number: int = 0) -> None:
        agent = self._agents[name]
        agent.present, agent.last_number = False, max(agent.last_number, number)

    def add_child(self, name: str, key: bytes) -> None:
        self._names[key] = name
        self.members.add(name)
        self.newborn.add(name)

    def remove(self, name: str) -> None:
        """For good. Only its name is kept."""
        self._names = {key: each for key, each in self._names.items() if each != name}
        self._agents.pop(name, None)
        self.members.discard(name)
        self.newborn.discard(name)
        self._dead.add(name)

    def recall(self, names: Iterable[str]) -> None:
        for name in names:
            self._agents[name].present = True
