"""One run from start to end. The broker has a thread; its events and the agents' reports meet in this one."""

import asyncio
import fcntl
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from agents.reports import Failed, Joined, Report
from agents.spec import AgentSpec, Launch
from broker import events
from broker.chronicle import Chronicle
from broker.records import RoundRecord
from broker.replay import Replay
from broker.requester import Requester, local_ledger
from broker.server import Broker
from broker.summary import Summary
from chain.ledger import Ledger
from dsl.inputs import InputError
from protocols.logs import json_log
from protocols.run_folder import RunFolder, agent_process
from protocols.signing import Key
from protocols.values import BROKER_NAME
from society.agent_process import AgentProcess, Exited
from society.plan import Plan
from society.resuming import keep_plan, past_events, recalled_chronicle, recalled_ledger
from society.run_files import RunFiles
from society.signals import on_interrupt

_IDLE_SECONDS = 0.5


@dataclass(frozen=True)
class Run:
    """A run that has ended. `cause` says why, if its summary's status is `aborted`.

    `skills` is the library that it grew, if it learned. `payouts` is its payout report, if it has one.
    """

    folder: Path
    summary: Summary
    cause: str = ""
    skills: Path | None = None
    payouts: Path | None = None


class Watcher:
    """Is told what happens, and by default shows nothing."""

    def begin(self, folder: Path, chronicle: Chronicle) -> None:
        pass

    def report(self, agent: str, report: Report | Exited) -> None:
        pass

    def event(self, event: events.Event) -> None:
        pass

    def settled(self, record: RoundRecord) -> None:
        pass


class _Stopwatch:
    """This process's times, split at the first round."""

    def __init__(self, began: tuple[float, float]) -> None:
        self._began = began
        self._first_round: tuple[float, float] | None = None

    def note(self, event: events.Event) -> None:
        if not self._first_round and isinstance(event, events.TaskOffered):
            self._first_round = wall_and_cpu_seconds()

    def closing_event(self) -> events.RunClosed:
        (wall, cpu), began = wall_and_cpu_seconds(), self._began
        first_wall, first_cpu = self._first_round or (wall, cpu)
        return events.RunClosed(first_wall - began[0], first_cpu - began[1], wall - first_wall, cpu - first_cpu)


def wall_and_cpu_seconds() -> tuple[float, float]:
    return time.monotonic(), time.process_time()


class Launcher:
    """`began` is `wall_and_cpu_seconds` from when the work that counts as start-up began."""

    broker: Broker

    def __init__(self, plan: Plan, watcher: Watcher, began: tuple[float, float]) -> None:
        # A nested society adds to these as it goes.
        self.tasks = list(plan.tasks.tasks)
        self._plan = plan
        self._watcher = watcher
        self._stopwatch = _Stopwatch(began)
        self._inbox: SimpleQueue[events.Event | tuple[str, Report | Exited] | None] = SimpleQueue()
        self._starting = {agent.name for agent in plan.roster.agents}
        self._living = set(self._starting)
        self._failure: Failed | None = None
        self._stopped = False

    def run(self) -> Run:
        plan, folder = self._plan, self._plan.claim_folder()
        state_dir = folder.state(BROKER_NAME)
        with (state_dir / "lock").open("w") as lock, folder.log(BROKER_NAME).open("a", encoding="utf-8") as log:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{folder.path}: its run is still going") from None
            key = Key.kept_in(state_dir)
            chronicle = recalled_chronicle(folder) if plan.resumes else self._begin(folder, key)
            requester = Requester(self.tasks, plan.settings.blind, key, self._ledger(folder))
            past = past_events(folder) if plan.resumes else None
            self.broker = Broker(chronicle.started, requester, key, folder, json_log(log), self._observe, past)
            files = RunFiles(folder, chronicle)
            with on_interrupt(partial(self.broker.stop, "interrupted")):
                self._watcher.begin(folder.path, chronicle)
                self._supervise(self.broker, folder.path, chronicle, files)
                # What a chain has seen must stay on record.
                if self._failure and self._failure.bad_input and not (plan.resumes or plan.near):
                    files.discard()
                    raise InputError(self._failure.cause)
                summary, cause = files.finish(), self._failure.cause if self._failure else ""
        skills = self._grow_library(folder) if plan.settings.learn else None
        payouts = _report_payouts(folder, chronicle) if plan.near and chronicle.payouts() else None
        return Run(folder.path, summary, cause, skills, payouts)

    def _begin(self, folder: RunFolder, key: Key) -> Chronicle:
        members = {
            agent.name: Key.kept_in(folder.state(agent_process(agent.name, member=True))).public
            for agent in self._plan.roster.agents
        }
        if not self._plan.settings.outer:
            keep_plan(self._plan, folder)
        listings = tuple(events.Listing(task.id, len(task.answers)) for task in self.tasks)
        return Chronicle(events.RunStarted(key.public, self._plan.settings, members, listings))

    def _ledger(self, folder: RunFolder) -> Ledger:
        if self._plan.near:
            # py-near is slow to import.
            from society.near_run import near_ledger

            return near_ledger(self._plan, folder.state(BROKER_NAME))
        return recalled_ledger(folder) if self._plan.resumes else local_ledger(self._plan.settings)

    def _grow_library(self, folder: RunFolder) -> Path:
        # The language brings in Numba, which this process does not otherwise need.
        from society.skills import grow_library

        grow_library(file := self._plan.library_file or folder.skills, Replay(folder.journal))
        return file

    def _supervise(self, broker: Broker, run_dir: Path, chronicle: Chronicle, files: RunFiles) -> None:
        processes = []
        with ThreadPoolExecutor(1) as thread:
            serving = thread.submit(asyncio.run, broker.serve(self._stopwatch.closing_event))
            serving.add_done_callback(lambda _: self._inbox.put(None))
            try:
                for agent in self._plan.roster.agents:
                    processes.append(self._start(agent, run_dir))
                self._follow(broker, chronicle, files)
            finally:
                broker.stop("aborted")
                for process in processes:
                    process.ask_to_stop()
                for process in processes:
                    process.wait()
            serving.result()

    def _start(self, agent: AgentSpec, run_dir: Path) -> AgentProcess:
        roster = self._plan.roster
        upbringing, budget_bps = roster.upbringings.get(agent.name), roster.budget_bps(agent)
        launch = Launch(agent, str(roster.folder), str(run_dir.absolute()), upbringing, True, budget_bps)
        return AgentProcess(launch, lambda report: self._inbox.put((agent.name, report)))

    def _observe(self, event: events.Event) -> None:
        self._stopwatch.note(event)
        self._inbox.put(event)

    def _follow(self, broker: Broker, chronicle: Chronicle, files: RunFiles) -> None:
        while True:
            files.refresh()
            with suppress(Empty):
                news = self._inbox.get(timeout=_IDLE_SECONDS)
                if news is None:
                    return
                if isinstance(news, tuple):
                    self._hear(broker, *news)
                    continue
                self._stopped |= isinstance(news, events.RunStopped)
                record = chronicle.apply(news)
                self._watcher.event(news)
                if record:
                    files.index.add(record)
                    self._watcher.settled(record)

    def _hear(self, broker: Broker, agent: str, report: Report | Exited) -> None:
        if self._stopped:
            return
        if isinstance(report, Joined):
            self._starting.discard(agent)
        elif isinstance(report, Failed) and agent in self._starting:
            self._abort(broker, Failed(f"agent {agent}: {report.cause}", report.bad_input))
            return
        elif isinstance(report, Exited):
            self._living.discard(agent)
            broker.report_death(agent)
            if agent in self._starting:
                self._abort(broker, Failed(f"agent {agent} {report} before it joined"))
                return
            if not self._living:
                self._abort(broker, Failed("every agent on the roster has died"))
        self._watcher.report(agent, report)

    def _abort(self, broker: Broker, failure: Failed) -> None:
        self._failure = self._failure or failure
        broker.stop("aborted")


def _report_payouts(folder: RunFolder, chronicle: Chronicle) -> Path:
    # aiohttp is slow to import.
    from society.payouts import write_report

    return write_report(folder, chronicle)
