"""What an agent's process runs, given its launch as JSON.

It reports on standard output, and stops when input closes.
"""

import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

import msgspec

from agents.runtime.links import BrokerGoneError
from agents.runtime.process import MakeSolver, StartAgain, live
from agents.runtime.reports import Failed, Played, Report
from agents.spec import Launch
from dsl.inputs import InputError
from protocols.codec import from_json, to_json
from protocols.garbage import collect_seldom
from protocols.logs import Log, json_log
from protocols.storage import is_disk_full
from protocols.values import clip


class _Reporter:
    def __init__(self, is_member: bool) -> None:
        self._is_member = is_member
        self._log: Log | None = None
        self._lock = threading.Lock()
        # What a plug-in prints must not land in the middle of a report.
        self._reports, sys.stdout = sys.stdout.buffer, sys.stderr

    def start_log(self, path: Path) -> None:
        self._log = json_log(path.open("a", encoding="utf-8"))

    def report(self, report: Report) -> None:
        if self._is_member and isinstance(report, Played):
            return
        with self._lock, suppress(BrokenPipeError):
            if self._log:
                fields = msgspec.to_builtins(report)
                self._log.info(fields.pop("type"), **fields)
            self._reports.write(to_json(report).encode() + b"\n")
            self._reports.flush()


def _stop_when_input_closes(grace_seconds: float) -> None:
    """The pipe also closes when the parent is killed, so no agent outlives it."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(grace_seconds)
    os.killpg(os.getpid(), signal.SIGKILL)


def main(make_solver: MakeSolver) -> int:
    launch = from_json(sys.argv[1], Launch)
    reporter = _Reporter(launch.member)
    collect_seldom()
    home = Path.cwd()
    # An outside solver's process must be ended first. A mind has none, and the compiler swallows exceptions.
    signal.signal(
        signal.SIGTERM, (lambda *_: os._exit(0)) if launch.spec.upbringing else signal.default_int_handler
    )
    threading.Thread(target=_stop_when_input_closes, args=(launch.grace_seconds,), daemon=True).start()
    try:
        _enter(launch)
        live(launch, reporter.report, reporter.start_log, make_solver)
    except StartAgain:
        os.chdir(home)
        os.execv(sys.executable, [*sys.orig_argv[:-1], to_json(msgspec.structs.replace(launch, restarted=True))])
    except KeyboardInterrupt:
        pass
    except InputError as error:
        reporter.report(Failed(clip(str(error)), bad_input=True))
        return 2
    except Exception as error:
        reporter.report(_failure(error))
        return 1
    return 0


def _enter(launch: Launch) -> None:
    """Paths start from the launch's folder. A built-in agent names none, so it runs even if that has gone."""
    try:
        os.chdir(launch.folder)
    except OSError as error:
        if not (launch.spec.upbringing or launch.spec.society):
            raise InputError(f"{launch.folder}, where its files are: {error.strerror}") from None


def _failure(error: BaseException) -> Failed:
    if isinstance(error, ExceptionGroup):
        return _failure(error.exceptions[0])
    if isinstance(error, BrokerGoneError):
        return Failed("the run's broker has gone. If the run is to resume, attach again first", is_final=True)
    if isinstance(error, OSError) and is_disk_full(error):
        return Failed(f"it cannot save its bids: {error.strerror}", is_final=True)
    return Failed(clip(traceback.format_exc()))
