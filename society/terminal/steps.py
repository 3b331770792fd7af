"""The progress of long work outside a run: bars on a terminal, and otherwise a line for each tenth."""

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from society.terminal.text import console, tell


class Steps:
    def __init__(self, bars: bool = True) -> None:
        columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._bars = Progress(*columns, console=console(stderr=True), auto_refresh=False)
        self._has_bars = bars and self._bars.console.is_interactive
        self._tasks: dict[str, TaskID] = {}
        self._last: tuple[str, int] | None = None

    def show(self, doing: str, done: int, total: int) -> None:
        if self._has_bars:
            self._bars.start()
            if doing not in self._tasks:
                self._tasks[doing] = self._bars.add_task(doing)
            self._bars.update(self._tasks[doing], completed=done, total=total, refresh=True)
        elif self._last != (tenth := (doing, 10 * done // max(1, total))):
            self._last = tenth
            tell(f"{doing} {done}/{total}")

    def close(self) -> None:
        if self._tasks:
            self._bars.stop()
            self._tasks.clear()
