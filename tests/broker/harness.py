"""The real core, requester, ledger and journal, with the test playing the agents."""

from contextlib import suppress

from msgspec.structs import replace

from agents.runtime.bidding import Bidder
from agents.solver import Candidate, Solution
from broker import events
from broker.journal.store import JournalWriter
from broker.machine.local_ledger import local_ledger
from broker.machine.state import BrokerState
from broker.rule_choice import choose_rules
from broker.server.requester import Requester
from chain.rules import RULES
from protocols.messages import Commit, Join, RoundOpened
from protocols.signing import Key, open_frame
from protocols.values import Amount

SETTINGS = events.Settings(
    product_version="0",
    language_version=1,
    source="test",
    society="test",
    seed=0,
    budget_seconds=1.0,
    work=1,
    market="local",
    rules="evidence",
    rules_version=1,
    bounty=Amount(1_000_000),
    max_seats=16,
    window=2,
    blind=False,
    wait_for=0,
    deadline_seconds=120.0,
)


def run_started(key, tasks, members, **settings):
    listings = tuple(events.Listing(task.id, len(task.answers)) for task in tasks)
    return events.RunStarted(key.public, replace(SETTINGS, **settings), members, listings)


class Harness:
    def __init__(self, tasks, members=("a", "b"), **settings):
        rules = choose_rules(settings.pop("rules", "evidence"))
        settings |= rules.settings(settings.get("bounty", SETTINGS.bounty))
        self.tasks, self.key = tasks, Key()
        self.keys = {name: Key() for name in members}
        started = run_started(self.key, tasks, {name: key.public for name, key in self.keys.items()}, **settings)
        self.core, self.ledger = BrokerState(started), local_ledger(started.settings, rules.checked())
        self.requester = Requester(tasks, started.settings.blind, self.key, self.ledger, self._key_of)
        self.journal, self.sealed, self.number = [(started, 0)], {}, 0
        self._follow()
        for name in members:
            self.join(name)

    def join(self, name, shadow=False, helps=True, judges=False, offers=False):
        self.keys.setdefault(name, Key())
        return self.send(name, Join(name, bytes(32), shadow, helps=helps, judges=judges, offers=offers))

    def send(self, name, message, number=None):
        """Returns whether the request was news."""
        self.number += 1
        frame = self.keys[name].frame(self.key.public, number or self.number, message)
        agent = self.core.check(open_frame(frame, self.key.public))
        if agent:
            self.record(events.Heard(agent, frame), getattr(message, "round", 0))
        return bool(agent)

    def record(self, event, round_number=0):
        self.journal.append((event, getattr(event, "round", round_number)))
        self.core.apply(event)
        self._follow()

    def opened(self, number):
        return next(
            news for news in self.core.announcements if isinstance(news, RoundOpened) and news.round == number
        )

    def commit(self, name, number, right=True, confidence=0.8, helper=""):
        grids = self.tasks[number - 1].answers if right else self.tasks[number - 1].puzzle.test_inputs
        solution = Solution(tuple((Candidate(grid, confidence, f"{name}'s program", helper),) for grid in grids))
        bidder = Bidder(name, "local", RULES[self.core.settings.rules_form], 5000)
        self.sealed[name, number] = bidder.seal(self.opened(number), solution)
        return self.send(name, self.sealed[name, number].commit)

    def pass_(self, name, number):
        return self.send(name, Commit(number))

    def reveal(self, name, number):
        return self.send(name, self.sealed[name, number].reveal)

    def play(self, number, **rightness):
        for name, right in rightness.items():
            self.commit(name, number, right)
        for name in rightness:
            self.reveal(name, number)

    def close(self):
        self.record(events.RunStopped("complete" if self.core.finished else "interrupted"))
        self.record(events.RunClosed(0.0, 0.0, 1.0, 1.0))

    def save(self, path, signs_each=True):
        writer = JournalWriter(path, self.key, durable=False)
        for event, round_number in self.journal:
            writer.append(event, round_number)
            if signs_each:
                writer.commit()
        writer.commit()
        writer.close()
        return path

    def _key_of(self, child):
        return self.keys.setdefault(child, Key()).public

    def _follow(self):
        """The local ledger never waits, so no event loop is needed, and a browser's may be running."""
        with suppress(StopIteration):
            self._carry_out().send(None)
            raise AssertionError("the ledger waited")

    async def _carry_out(self):
        while self.core.instructions:
            event = await self.requester.carry_out(self.core.instructions[0])
            self.journal.append((event, getattr(event, "round", 0)))
            self.core.apply(event)
