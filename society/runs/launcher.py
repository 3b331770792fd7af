"""One launch of a run. The broker has a thread; its events and the agents' reports meet in this one."""

import asyncio
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

from agents.registry.plugins import using
from agents.runtime.reports import Failed, Report
from broker import events
from broker.journal.replay import Replay
from broker.journal.store import JournalWriter, chained_rows
from broker.machine.local_ledger import local_ledger, repeat_on
from broker.reports.records import RoundRecord
from broker.reports.run_history import RunHistory
from broker.reports.summary import Summary
from broker.rule_choice import refusing
from broker.server.broker import Broker, BrokerDeps
from broker.server.pacer import Pacer
from broker.server.requester import Requester
from chain.ledger import Ledger
from chain.local import LocalLedger
from chain.rules.checked import RulesError
from dsl.inputs import InputError
from protocols.run_folder import RunFolder, agent_process
from protocols.signing import Key
from protocols.storage import write_atomically
from protocols.values import BROKER_NAME
from society.cluster.connecting import scheduler
from society.processes.agent_process import Exited
from society.processes.hosting import gate
from society.processes.signals import on_interrupt
from society.processes.supervisor import Supervisor
from society.runs.folder_lock import claim_folder
from society.runs.generations import Generations
from society.runs.plan import Plan
from society.runs.run_files import RunFiles
from society.runs.stopwatch import Stopwatch, wall_and_cpu_seconds
from society.runs.stored_plan import store_plan

# Under a second, because the supervisor's clock must tick that often.
_IDLE_SECONDS = 0.5
# Taking the broker's events in batches spares its thread many waits for the interpreter.
_BATCH_SECONDS = 0.02
# How stale an evolution's saved society may be, against the time that saving takes. Not measured.
_SAVING_SECONDS = 30.0


class RunAbortedError(RuntimeError):
    """The run could not go on. Its folder holds what it had done."""


@dataclass(frozen=True)
class Run:
    """A run that has ended. `cause` says why, if its summary's status is `aborted`.

    `skills` is the library that it grew, if it learned. `payouts` is its payout report, if it has one.
    `society` is the folder that an evolution saved.
    """

    folder: Path
    summary: Summary
    cause: str = ""
    skills: Path | None = None
    payouts: Path | None = None
    society: Path | None = None

    def __fspath__(self) -> str:
        """So it serves wherever its folder does."""
        return str(self.folder)


class Watcher:
    """Is told what happens, and by default shows nothing."""

    def begin(self, folder: Path, history: RunHistory) -> None:
        pass

    def expect(self, attached: list[str]) -> None:
        """These had seats when the run stopped, and have a little while to come back."""

    def report(self, agent: str, report: Report | Exited) -> None:
        pass

    def event(self, event: events.Event) -> None:
        pass

    def settled(self, record: RoundRecord) -> None:
        pass


class Launcher:
    """`began` is `wall_and_cpu_seconds` from when the work that counts as start-up began, if that was earlier."""

    broker: Broker

    def __init__(
        self, plan: Plan, watcher: Watcher | None = None, began: tuple[float, float] | None = None
    ) -> None:
        # A nested society adds to these as it goes.
        self.tasks = list(plan.tasks.tasks)
        self._plan = plan
        self._watcher = watcher or Watcher()
        self._stopwatch = Stopwatch(began or wall_and_cpu_seconds())
        self._inbox: SimpleQueue[list[events.Event] | tuple[str, Report | Exited] | None] = SimpleQueue()

    def run(self) -> Run:
        with claim_folder(self._plan) as folder, ExitStack() as stack:
            plan = self._plan
            if plan.listener:
                stack.enter_context(gate(plan.listener, folder.path))
            if plan.cluster:
                self._plan = replace(plan, cluster=stack.enter_context(scheduler(plan.cluster)))
            store_plan(plan, folder)
            self._history = RunHistory(self._started(folder))
            self._generations, self._saved_at = Generations(self._plan, folder), time.monotonic()
            self._files = stack.enter_context(closing(RunFiles(folder, self._history)))
            failure = self._launch(folder, stack)
            # What a chain has seen must stay on record.
            if failure and failure.bad_input and not (plan.resumes or plan.near):
                self._files.discard()
                raise InputError(failure.cause)
            ended = self._finish(folder, failure.cause if failure else "")
            if error := self.broker.rules_error:
                raise InputError(self._stopped_by(error, folder))
            # Trying again would not help, and a loop that resumes must be able to tell.
            if failure and failure.bad_input:
                raise InputError(f"{failure.cause}. Once that is mended, the run can resume")
            return ended

    def _stopped_by(self, error: RulesError, folder: RunFolder) -> str:
        cause = error.fault if any(task.held_out for task in self.tasks) else error
        return (
            f"{cause}. The run stopped in round {self._history.tally.tasks + 1}; {folder.path} holds it up to there"
        )

    def _started(self, folder: RunFolder) -> events.RunStarted:
        """The same at every launch, since the keys are kept."""
        members = {agent.name: _member_key(folder, agent.name) for agent in self._plan.roster.agents}
        return self._plan.first_event(Key.kept_in(folder.state(BROKER_NAME)).public, members)

    def _launch(self, folder: RunFolder, stack: ExitStack) -> Failed | None:
        # structlog is slow to import, and commands that only read a run do without it.
        from protocols.logs import json_log

        started, key = self._history.started, Key.kept_in(folder.state(BROKER_NAME))
        log = folder.log(BROKER_NAME).open("a", encoding="utf-8")
        with log, closing(JournalWriter(folder.journal, key)) as journal:
            ledger = self._ledger(folder, journal)
            requester = Requester(self.tasks, started.settings.blind, key, ledger, partial(_member_key, folder))
            pacer = Pacer(started, self._stopwatch.seconds_left) if started.settings.time_limit_seconds else None
            deps = BrokerDeps(key, journal, requester, folder.connection, json_log(log), self._observe, pacer=pacer)
            self.broker = Broker(started, deps, self._past(folder, ledger))
            self._stopwatch.limit(
                started.settings, 1 - self._history.tally.tasks / max(1, len(self.tasks)), self._plan.resumes
            )
            stack.enter_context(on_interrupt(partial(self.broker.stop, "interrupted")))
            self._watcher.begin(folder.path, self._history)
            members = self._history.members()
            if not self.broker.is_over and (
                attached := [name for name in self.broker.present if name not in members]
            ):
                self._watcher.expect(attached)
            launches = list(self._generations.launches())
            supervisor = Supervisor(
                (launch for launch in launches if launch.spec.name in started.members),
                started.settings.deadline_seconds,
                self.broker.liveness,
                lambda *news: self._inbox.put(news),
            )
            for launch in launches:
                if launch.spec.name not in started.members:
                    supervisor.add_child(launch)
            self._supervise(supervisor)
            return supervisor.failure

    def _ledger(self, folder: RunFolder, journal: JournalWriter) -> Ledger:
        if self._plan.near:
            # py-near is slow to import.
            from society.runs.on_near import near_ledger

            rows = () if journal.is_empty else chained_rows(folder.journal)
            return near_ledger(self._plan, folder.state(BROKER_NAME), (row.event() for row in rows))
        return local_ledger(self._plan.settings, self._plan.rules.load())

    def _past(self, folder: RunFolder, ledger: Ledger) -> Iterator[events.Event]:
        """All after the run's start. The broker's one reading also restores all else that follows the journal."""
        for row in chained_rows(folder.journal):
            event = row.event()
            if not isinstance(event, events.RunStarted):
                if isinstance(ledger, LocalLedger):
                    with refusing():
                        repeat_on(ledger, event)
                self._generations.follow(event)
                if record := self._history.apply(event):
                    self._files.add(record)
                yield event
            elif event != self._history.started:
                raise InputError(f"{folder.path}: its journal and its state folder are of different runs")

    def _supervise(self, supervisor: Supervisor) -> None:
        with ThreadPoolExecutor(1) as thread:
            serving = thread.submit(asyncio.run, self.broker.serve(self._stopwatch.closing_event))
            serving.add_done_callback(lambda _: self._inbox.put(None))
            try:
                if not self.broker.is_over:
                    supervisor.start()
                self._follow(supervisor)
            finally:
                self.broker.stop("aborted")
                supervisor.stop()
            serving.result()

    def _observe(self, durable: list[events.Event]) -> None:
        self._stopwatch.note(durable)
        self._inbox.put(durable)

    def _follow(self, supervisor: Supervisor) -> None:
        while True:
            self._files.refresh()
            supervisor.watch_loaders()
            if supervisor.failure:
                self.broker.stop("aborted")
            with suppress(Empty):
                if (news := self._inbox.get(timeout=_IDLE_SECONDS)) is None:
                    return
                if isinstance(news, list):
                    self._take_events(news, supervisor)
                elif not self.broker.has_stopped and (report := supervisor.take(*news)):
                    self._watcher.report(news[0], report)
            if self._inbox.empty():
                time.sleep(_BATCH_SECONDS)

    def _take_events(self, durable: list[events.Event], supervisor: Supervisor) -> None:
        for event in durable:
            record = self._history.apply(event)
            self._generations.follow(event)
            if isinstance(event, events.Born) and not self.broker.has_stopped:
                supervisor.add_child(self._generations.launch_of(event.agent))
                supervisor.start()
            elif isinstance(event, events.Died):
                supervisor.remove(event.agent)
            self._watcher.event(event)
            if record:
                self._files.add(record)
                self._watcher.settled(record)
                if self._plan.saves_as and time.monotonic() - self._saved_at > _SAVING_SECONDS:
                    self._generations.save(self._history)
                    self._saved_at = time.monotonic()

    def _finish(self, folder: RunFolder, cause: str) -> Run:
        """The plan goes last, so that a launcher that is killed here leaves the rest to the next."""
        plan, summary = self._plan, self._files.finish()
        skills = _grow_library(plan, folder) if plan.settings.learn else None
        payouts = _report_payouts(folder, self._history) if plan.near and self._history.payouts() else None
        if plan.saves_as and summary.tasks:
            self._generations.save(self._history)
        if summary.status == "complete":
            folder.plan.unlink(missing_ok=True)
        society = folder.path.absolute().with_name(plan.saves_as) if plan.saves_as else None
        return Run(folder.path, summary, cause, skills, payouts, society)


def _member_key(folder: RunFolder, name: str) -> bytes:
    return Key.kept_in(folder.state(agent_process(name, member=True))).public


def on_chain(plan: Plan) -> Plan:
    """The plan, with what its chain must first be asked, if it has one."""
    if not plan.near:
        return plan
    # py-near is slow to import.
    from society.runs.on_near import on_near

    return on_near(plan, plan.near)


def _grow_library(plan: Plan, folder: RunFolder) -> Path:
    # The language brings in Numba, which this process does not otherwise need.
    from society.results.skills import grow_library

    file = plan.library_file or folder.skills
    if not file.exists() and folder.first_skills.exists():
        write_atomically(file, folder.first_skills.read_bytes())
    with using(plan.roster.plugins):
        grow_library(file, Replay(folder.journal))
    return file


def _report_payouts(folder: RunFolder, history: RunHistory) -> Path:
    # aiohttp is slow to import.
    from society.near.payouts import write_report

    return write_report(folder, history)
