"""The roster's processes: starting them, starting one again when it crashes, and ending them."""

import resource
import time
from collections import Counter
from collections.abc import Callable, Iterable

from agents.runtime.reports import Failed, Joined, PluginFault, Report
from agents.spec import Launch
from broker.server.liveness import Liveness
from chain.market import DEFAULT_MAX_SEATS
from protocols.clock import Clock
from society.processes.agent_process import MAX_RESTARTS, AgentProcess, Exited

# For so long, or for the run's deadline if that is longer, none of those who are loading may stay silent.
LOADING_SECONDS = 300.0
# Two pipes and two sockets, and as many to spare.
_DESCRIPTORS_AN_AGENT = 8


class Supervisor:
    """`hear` is called from other threads. What it is told must be brought to `take`, in the launcher's thread."""

    def __init__(
        self,
        launches: Iterable[Launch],
        deadline_seconds: float,
        liveness: Liveness,
        hear: Callable[[str, Report | Exited], None],
    ) -> None:
        self.failure: Failed | None = None
        self._launches = {launch.spec.name: launch for launch in launches}
        self._unstarted = list(self._launches)
        self._liveness = liveness
        self._hear = hear
        self._processes: dict[str, AgentProcess] = {}
        # A child's args may be ones that its solver cannot load with, and that must not end the run.
        self._children: set[str] = set()
        self._ending: dict[str, AgentProcess] = {}
        self._restarts: Counter[str] = Counter()
        self._loading: set[str] = set()
        self._have_joined: set[str] = set()
        self._faults_told: set[PluginFault] = set()
        self._patience_seconds = max(LOADING_SECONDS, deadline_seconds)
        self._clock = Clock(time.monotonic)
        self._loader_heard = 0.0

    def start(self) -> None:
        _allow_descriptors(_DESCRIPTORS_AN_AGENT * DEFAULT_MAX_SEATS)
        while self._unstarted:
            self._start(self._launches[self._unstarted.pop(0)])

    def add_child(self, launch: Launch) -> None:
        """It is started with the next call of `start`."""
        self._launches[launch.spec.name] = launch
        self._children.add(launch.spec.name)
        self._unstarted.append(launch.spec.name)

    def remove(self, agent: str) -> None:
        """For good. An agent that attached is not among these, and is left to its owner."""
        self._launches.pop(agent, None)
        for names in (self._children, self._loading, self._have_joined):
            names.discard(agent)
        if process := self._processes.pop(agent, None):
            self._ending[agent] = process
            process.ask_to_stop()

    def take(self, agent: str, report: Report | Exited) -> Report | Exited | None:
        """Returns what the user should be told, unless `failure` tells it."""
        if agent in self._ending:
            if isinstance(report, Exited):
                del self._ending[agent]
            return None
        if agent in self._loading:
            self._loader_heard = self._clock.now
        if isinstance(report, PluginFault):
            # Every mind that has the plug-in meets the same fault.
            if report in self._faults_told:
                return None
            self._faults_told.add(report)
        elif isinstance(report, Joined):
            self._loading.discard(agent)
            self._have_joined.add(agent)
        elif isinstance(report, Failed) and (report.is_final or not self._may_fail(agent)):
            self._fail(Failed(f"agent {agent}: {report.cause}", report.bad_input))
        elif isinstance(report, Exited) and not self.failure:
            report = self._after_exit(agent, report)
        return None if self.failure and isinstance(report, Failed | Exited) else report

    def watch_loaders(self) -> None:
        """Must be called more than once a second."""
        self._clock.tick()
        if self._loading and self._clock.now - self._loader_heard > self._patience_seconds:
            agent, self._loader_heard = min(self._loading), self._clock.now
            if self._may_fail(agent):
                self._restarts[agent] = MAX_RESTARTS
                self._processes[agent].kill()
            else:
                seconds = f"{self._patience_seconds:g} seconds"
                self._fail(Failed(f"agent {agent} did not load in {seconds}; a longer --deadline gives it more"))

    def stop(self) -> None:
        for process in self._processes.values():
            process.ask_to_stop()
        for process in (*self._processes.values(), *self._ending.values()):
            process.wait()

    def _may_fail(self, agent: str) -> bool:
        """Without ending the run."""
        return agent in self._have_joined or agent in self._children

    def _start(self, launch: Launch) -> None:
        name = launch.spec.name
        self._processes[name] = AgentProcess(launch, lambda report: self._hear(name, report))
        self._loading.add(name)
        self._loader_heard = self._clock.now

    def _after_exit(self, agent: str, exited: Exited) -> Exited:
        self._processes.pop(agent).ask_to_stop()
        self._loading.discard(agent)
        has_joined = agent in self._have_joined
        if self._restarts[agent] < MAX_RESTARTS and (has_joined or exited.status < 0):
            self._restarts[agent] += 1
            self._liveness.expect(agent)
            self._start(self._launches[agent])
            return Exited(exited.status, self._restarts[agent])
        if not self._may_fail(agent):
            self._fail(Failed(f"agent {agent} {exited} before it joined"))
        elif not self._processes:
            self._fail(Failed("every agent on the roster has died"))
        else:
            self._liveness.give_up_on(agent)
        return exited

    def _fail(self, failure: Failed) -> None:
        self.failure = self.failure or failure


def _allow_descriptors(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
