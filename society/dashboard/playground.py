"""A task from the page, given to a society in a run of its own, which is then thrown away."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from typing import Any

from agents.runtime import reports
from broker import events
from broker.reports.records import RoundRecord
from broker.reports.run_history import RunHistory
from broker.rule_choice import RulesChoice
from dsl.inputs import InputError, brief
from dsl.task import TaskSet
from society.dashboard.stepper import Stepper
from society.dashboard.uploads import MAX_UPLOAD_BYTES, TOO_LARGE, one_task
from society.processes.agent_process import Exited
from society.runs.budgets import BUDGETS
from society.runs.launcher import Launcher, Watcher
from society.runs.options import RunOptions
from society.runs.plan import Plan, plan_for
from society.runs.roster import Roster
from society.terminal.round_json import round_json


class _Play(Watcher):
    """Until the round settles, all that it tells of a bid is that it has been sealed."""

    def __init__(self, plan: Plan, stepper: Stepper) -> None:
        self.doing = {agent.name: "starting" for agent in plan.roster.agents}
        self.result: dict[str, Any] = {}
        self.launcher: Launcher | None = None
        self._record: RoundRecord | None = None
        self.thread = Thread(target=self._run, args=(plan, stepper))
        self.thread.start()

    def begin(self, folder: Path, history: RunHistory) -> None:
        self._history, self.launcher = history, self._starting

    def report(self, agent: str, report: reports.Report | Exited) -> None:
        if isinstance(report, reports.Progress):
            self.doing[agent] = f"{report.doing} {report.done}/{report.total}"
        elif isinstance(report, reports.Joined) and not self._history.recorder.in_flight:
            self.doing[agent] = "ready"

    def event(self, event: events.Event) -> None:
        for record in self._history.recorder.in_flight.values():
            for agent in (*record.seats, *record.shadows):
                has_bid = any(agent in lot.sealed for lot in record.lots)
                self.doing[agent] = (
                    "bid sealed" if has_bid else "passed" if agent in record.answered else "thinking"
                )

    def settled(self, record: RoundRecord) -> None:
        self._record = record

    def _run(self, plan: Plan, stepper: Stepper) -> None:
        try:
            with TemporaryDirectory() as folder:
                self._starting = Launcher(replace(plan, out=Path(folder)), self)
                ended = self._starting.run()
            if not self._record:
                raise InputError(ended.cause or "the run was stopped")
            steps = stepper.of_round(self._record, minds := sorted(self._history.minds()))
            self.result = {"round": round_json(self._record), "steps": steps, "minds": minds}
        except (InputError, OSError) as error:
            self.result = {"problem": f"{error}. Ask again, or start the dashboard with another --society"}


class Playground:
    def __init__(self, roster: Roster, rules: RulesChoice, stepper: Stepper) -> None:
        self._roster = roster
        self._rules = rules
        self._stepper = stepper
        self._play: _Play | None = None
        self._lock = Lock()

    def state(self) -> dict[str, Any]:
        play = self._play
        told = {"busy": play.thread.is_alive(), "agents": dict(play.doing), **play.result} if play else {}
        upload = {"most_bytes": MAX_UPLOAD_BYTES, "refusal": TOO_LARGE}
        return {
            "society": self._roster.name,
            "rules": self._rules.label,
            "budgets": BUDGETS,
            "upload": upload,
            **told,
        }

    def start(self, content: bytes, budget: str) -> dict[str, Any]:
        if budget not in BUDGETS:
            raise InputError(f"the budget is one of {', '.join(BUDGETS)}; not {brief(budget)}")
        options = RunOptions(budget=budget, rules=self._rules)
        plan = plan_for(TaskSet("the playground", (one_task(content),)), self._roster, options)
        with self._lock:
            if self._play and self._play.thread.is_alive():
                raise InputError("the society is still busy with the last task. Ask again when it has answered")
            self._play = _Play(plan, self._stepper)
        return self.state()

    def close(self) -> None:
        while self._play and self._play.thread.is_alive():
            if self._play.launcher:
                self._play.launcher.broker.stop("interrupted")
            self._play.thread.join(0.1)
