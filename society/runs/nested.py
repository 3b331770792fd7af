"""`python -m society.runs.nested LAUNCH_JSON` is a whole society as one agent of another.

It holds a blind run of its own, with a round for each task that the outer run brings it, and bids that round's
attempts. Supervisor are paid not by that market, which never learns an answer in time, but from the outer earnings.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from threading import Event

from msgspec import structs

from agents.packing import unpacked_grid
from agents.runtime import reports
from agents.runtime.main import main
from agents.runtime.process import await_connection
from agents.runtime.reports import Reporter
from agents.solver import COMPILING, Candidate, Job, Solution, Solver
from agents.spec import Launch
from broker.events import EarningsShared, Listing, TaskArrived
from broker.reports.records import LotRecord, RoundRecord
from broker.reports.sharing import shares
from dsl.task import Task, TaskSet
from protocols.messages import RoundSettled, added_costs, backing_of
from protocols.run_folder import RunFolder
from protocols.values import UNIT_BPS, Amount
from society.processes.agent_process import Exited
from society.runs.budgets import WORK_PER_SECOND
from society.runs.launcher import Launcher, RunAbortedError, Watcher
from society.runs.options import RunOptions
from society.runs.plan import plan_for
from society.runs.roster import load_roster


class _Inside(Watcher):
    """`rounds` ends with None, when the inner run does."""

    def __init__(self, members: set[str], report: Reporter) -> None:
        self.gathered = Event()
        self.rounds: SimpleQueue[RoundRecord | None] = SimpleQueue()
        self._absent = members
        self._report = report

    def report(self, agent: str, report: reports.Report | Exited) -> None:
        if isinstance(report, reports.Progress):
            is_shared = report.doing == COMPILING
            self._report(report if is_shared else structs.replace(report, doing=f"{agent}: {report.doing}"))
        elif isinstance(report, reports.PluginFault):
            self._report(report)
        elif isinstance(report, reports.Joined):
            self._absent.discard(agent)
            if not self._absent:
                self.gathered.set()

    def settled(self, record: RoundRecord) -> None:
        self.rounds.put(record)

    def end(self, _: object) -> None:
        self.rounds.put(None)
        self.gathered.set()


class NestedSociety(Solver):
    helps = False

    def __init__(self, launch: Launch, report: Reporter) -> None:
        outer, roster = RunFolder(Path(launch.run_dir)), load_roster(launch.spec.society, plugins=launch.plugins)
        connection = await_connection(outer, report)
        budget = connection.work * launch.budget_bps / UNIT_BPS / WORK_PER_SECOND
        folders = (outer.societies / f"{launch.spec.name}+{number}" for number in count(1))
        out = next(folder for folder in folders if not folder.exists())
        options = RunOptions(
            budget=budget or 1 / WORK_PER_SECOND, blind=True, deadline=connection.deadline_seconds / 2, out=out
        )
        plan = plan_for(TaskSet("the outer run", ()), roster, options)
        plan = replace(
            plan, settings=structs.replace(plan.settings, outer=connection.run, outer_name=launch.spec.name)
        )
        self._inside = _Inside({agent.name for agent in plan.roster.agents}, report)
        self._launcher = Launcher(plan, self._inside)
        self._running = ThreadPoolExecutor(1).submit(self._launcher.run)
        self._running.add_done_callback(self._inside.end)
        self._inside.gathered.wait()
        self._require_running()

    def solve(self, job: Job) -> Solution:
        self._require_running()
        tasks, tests = self._launcher.tasks, len(job.puzzle.test_inputs)
        tasks.append(Task(f"task-{len(tasks) + 1}", job.puzzle, (None,) * tests, job.held_out))
        self._launcher.broker.tell(TaskArrived(Listing(tasks[-1].id, tests)))
        if not (record := self._inside.rounds.get()):
            return Solution.empty(job, "the inner run has ended")
        spent = [record.spending[member] for member in record.seats if member in record.spending]
        return Solution(
            tuple(map(_candidates, record.lots)),
            on_settled=partial(self._share, record),
            work=sum(each.work for each in spent),
            costs=added_costs(*(each.costs for each in spent)),
        )

    def close(self) -> None:
        if not self._running.done():
            self._launcher.broker.stop("interrupted")
            self._running.result()

    def _share(self, record: RoundRecord, settled: RoundSettled, earned: int) -> None:
        parts = shares(record, settled.answers, earned)
        self._launcher.broker.tell(
            EarningsShared(record.number, settled.round, settled.answers, Amount(earned), parts)
        )

    def _require_running(self) -> None:
        if self._running.done():
            raise RunAbortedError(self._running.result().cause)


def _candidates(lot: LotRecord) -> tuple[Candidate, ...]:
    bids = [lot.openings[member] for member in sorted(lot.seats.keys() & lot.openings.keys())]
    return tuple(Candidate(unpacked_grid(grid), *backing_of(grid, bids)) for grid in lot.attempts)


if __name__ == "__main__":
    os._exit(main(NestedSociety))
