"""The progress of long work, such as compiling or raising: bars on a terminal, and otherwise a few lines."""

from collections.abc import Callable
from time import monotonic

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from agents.solver import COMPILING
from society.terminal.text import console, tell

COMPILING_NOTE = "The first run is compiling the minds' kernels, which takes a minute or two. Later runs reuse them"
# Signs of life, against a long log. Chosen by eye.
_QUIET_SECONDS = 15.0


class StepLines:
    """A line when a piece of work begins, and then at most one for each tenth of it, with a pause between them."""

    def __init__(self, say: Callable[[str], None] = tell) -> None:
        self._say = say
        self._told: dict[str, tuple[int, float]] = {}

    def show(self, doing: str, done: int, total: int, agent: str = "") -> None:
        work = f"{agent}: {doing}" if agent and doing != COMPILING else doing
        tenth = 10 * done // max(1, total)
        # Each mind has its own number of kernels.
        line = f"{work} {done / total:.0%}" if doing == COMPILING else f"{work} {done}/{total}"
        if work in self._told:
            told_tenth, told_at = self._told[work]
            # Agents that share the compiling each count for themselves, so a lower count is old news.
            is_news = tenth > told_tenth if doing == COMPILING else tenth != told_tenth
            if not is_news or monotonic() - told_at < _QUIET_SECONDS:
                return
        elif doing == COMPILING:
            line = COMPILING_NOTE
        self._told[work] = tenth, monotonic()
        self._say(line)


class Steps:
    def __init__(self, bars: bool = True) -> None:
        columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._bars = Progress(*columns, console=console(stderr=True), auto_refresh=False)
        self._has_bars = bars and self._bars.console.is_interactive
        self._tasks: dict[str, TaskID] = {}
        self._lines = StepLines()

    def show(self, doing: str, done: int, total: int) -> None:
        if self._has_bars:
            self._bars.start()
            if doing not in self._tasks:
                self._tasks[doing] = self._bars.add_task(doing)
            self._bars.update(self._tasks[doing], completed=done, total=total, refresh=True)
        else:
            self._lines.show(doing, done, total)

    def close(self) -> None:
        if self._tasks:
            self._bars.stop()
            self._tasks.clear()
