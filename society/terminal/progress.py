"""A run as it goes: plain lines, or a live view on a terminal. Held-out rounds move only the count."""

import shlex
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from agents.runtime import reports
from agents.solver import COMPILING
from broker import events
from broker.reports.records import RoundRecord
from broker.reports.run_history import RunHistory
from broker.reports.tally import Tally
from broker.server.liveness import RETURN_SECONDS, SILENCE_SECONDS
from protocols.messages import Join, Leave
from protocols.signing import read_frame
from society.processes.agent_process import Exited
from society.runs.launcher import Watcher
from society.terminal.population import turnover_lines
from society.terminal.rounds import lot_pictures, round_line
from society.terminal.steps import COMPILING_NOTE, StepLines
from society.terminal.text import console, counted, money, percent, plain, table, tell

# Signs of life, against a long log. Chosen by eye.
_COUNT_EVERY = 25
_MAX_PRINTED_LINES = 20


def report_lines(report: reports.Report | Exited) -> list[str]:
    """What an agent's owner is told, apart from its progress."""
    match report:
        case reports.Trouble():
            return f"round {report.round}: {report.cause}".splitlines()
        case reports.Unrevealed():
            rounds = f"round{'s' * (len(report.rounds) > 1)} {', '.join(map(str, report.rounds))}"
            return [
                f"its bids in {rounds} are still sealed. Attach again under this name to reveal them: the run "
                f"waits {SILENCE_SECONDS:g} s for that, and then each round that closes costs its stake"
            ]
        case reports.Failed():
            return report.cause.splitlines()
        case reports.Printed():
            return [report.line]
        case reports.PluginFault():
            return [report.message]
        case Exited():
            return [str(report)]
    return []


class PlainProgress(Watcher):
    def __init__(self, unseal: bool, by_round: bool) -> None:
        self._unseal = unseal
        self._by_round = by_round
        self._printed = 0
        self._stopped = False
        self._steps = StepLines(self.say)

    def say(self, line: str) -> None:
        tell(line)

    def close(self) -> None:
        pass

    def begin(self, folder: Path, history: RunHistory) -> None:
        self._history = history
        self._attach = f"society attach {shlex.quote(str(folder))} --name"
        self._planned = len(history.started.tasks)
        settings = history.started.settings
        self.say(f"{counted(self._planned, 'task')} from {settings.source}; the run's folder is {folder}")
        if done := history.tally.tasks:
            self.say(f"Going on after round {done:,}")
        elif settings.wait_for:
            self.say(f"Waiting for {counted(settings.wait_for, 'agent')} to attach: {self._attach} NAME ...")

    def expect(self, attached: list[str]) -> None:
        for name in attached:
            self.say(f"{name} keeps its seats if it is back in {RETURN_SECONDS:g} s: {self._attach} {name} ...")

    def report(self, agent: str, report: reports.Report | Exited) -> None:
        if isinstance(report, reports.Progress):
            self._steps.show(report.doing, report.done, report.total, agent)
        elif isinstance(report, reports.Printed):
            self._printed += 1
            if self._printed == _MAX_PRINTED_LINES + 1:
                self.say("What solvers print from here on is only in the run's logs folder")
            if self._printed > _MAX_PRINTED_LINES:
                return
        for line in report_lines(report):
            self.say(f"{agent}: {line}")

    def event(self, event: events.Event) -> None:
        started = self._history.started
        self._stopped |= isinstance(event, events.RunStopped)
        if isinstance(event, events.Departed):
            self.say(f"{event.agent} has gone; rounds no longer wait for it")
        elif isinstance(event, events.Heard) and self._is_attached(event.agent) and not self._stopped:
            message = read_frame(event.frame, started.run).message
            if isinstance(message, Join | Leave):
                self.say(f"{event.agent} {'attached' if isinstance(message, Join) else 'left'}")

    def settled(self, record: RoundRecord) -> None:
        payments = (payment for lot in record.lots for payment in lot.payments)
        for agent in sorted({payment.agent for payment in payments if payment.reason == "unrevealed"}):
            self.say(f"{agent} did not reveal its bid in round {record.number}, and lost its stake")
        if self._shows(record) and self._by_round:
            self.say(round_line(record, self._planned))
        elif record.number % _COUNT_EVERY == 0 or record.number in (1, self._planned):
            count = f"{record.number:>{len(str(self._planned))}}/{self._planned}"
            self.say(count + "  held out" * (not self._shows(record)))
        for line in turnover_lines(record):
            self.say(line)

    def _is_attached(self, agent: str) -> bool:
        return agent not in self._history.started.members and agent not in self._history.births

    def _shows(self, record: RoundRecord) -> bool:
        return self._unseal or not record.held_out


class LiveProgress(PlainProgress):
    """Each round's line scrolls by above a panel with the standings and the latest grids."""

    def __init__(self, unseal: bool, by_round: bool, screen: Console) -> None:
        super().__init__(unseal, by_round)
        self._console = screen
        self._starting: dict[str, reports.Progress] = {}
        self._shown = Tally()
        self._latest: RoundRecord | None = None
        self._panel: RenderableType = ""
        self._live = Live(
            console=screen,
            get_renderable=lambda: self._panel,
            refresh_per_second=4,
            transient=True,
            vertical_overflow="crop",
        )

    def say(self, line: str) -> None:
        self._console.print(plain(line), soft_wrap=True)

    def close(self) -> None:
        self._live.stop()

    def begin(self, folder: Path, history: RunHistory) -> None:
        super().begin(folder, history)
        self._starting = dict.fromkeys(history.started.members, reports.Progress("starting", 0, 1))
        self._redraw()
        self._live.start()

    def report(self, agent: str, report: reports.Report | Exited) -> None:
        if isinstance(report, reports.Progress | reports.Joined):
            ready = reports.Progress("ready", 1, 1)
            self._starting[agent] = report if isinstance(report, reports.Progress) else ready
            self._redraw()
        else:
            super().report(agent, report)

    def event(self, event: events.Event) -> None:
        super().event(event)
        if isinstance(event, events.TaskOffered) and event.round == 1:
            self._redraw()

    def settled(self, record: RoundRecord) -> None:
        if self._shows(record):
            self._shown.add(record)
            self._latest = record
        self._redraw()
        super().settled(record)

    def _redraw(self) -> None:
        done, shown = self._history.tally.tasks, self._shown
        if not done and not self._history.recorder.in_flight:
            self._panel = _bars([(f"{name}: {at.doing}", at.done, at.total) for name, at in self._starting.items()])
            if any(at.doing == COMPILING for at in self._starting.values()):
                self._panel = Group(COMPILING_NOTE, self._panel)
            return
        label = f"{done}/{self._planned}  pass@2 {percent(shown.rate(shown.solved))}"
        if done > shown.tasks:
            label += f" without {done - shown.tasks} held out"
        standings = table("agent", ">pass@2", ">bids", ">wrong", ">late", ">earned")
        for name in sorted(shown.agents.keys() - self._history.deaths.keys()):
            agent = shown.agents[name]
            counts = map(str, (agent.bids, agent.wrong, agent.late))
            standings.add_row(name, percent(shown.rate(agent.solved)), *counts, money(agent.earned))
        parts: list[RenderableType] = ["", _bars([(label, done, self._planned)])]
        parts += [standings] if shown.agents else []
        parts += ["", lot_pictures(self._latest.lots[0], attempts_only=True)] if self._latest else []
        self._panel = Group(*parts)


def _bars(rows: list[tuple[str, int, int]]) -> Table:
    bars = Table.grid(padding=(0, 2))
    for label, done, total in rows:
        bars.add_row(ProgressBar(total, done, width=30), label)
    return bars


def progress_view(unseal: bool, by_round: bool = True) -> PlainProgress:
    """Unless it is `by_round`, only a count of the rounds is printed."""
    screen = console(stderr=True)
    return LiveProgress(unseal, by_round, screen) if screen.is_interactive else PlainProgress(unseal, by_round)
