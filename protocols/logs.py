"""A run's logs: JSON lines, a file for each process."""

from contextlib import suppress
from typing import TextIO

import structlog
from structlog.typing import FilteringBoundLogger

Log = FilteringBoundLogger


class _Lines(structlog.WriteLogger):
    """A full disk is for the journal to report."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    info = warning = msg


def json_log(file: TextIO) -> Log:
    """A logger of its own, so that a program that embeds a run keeps its global structlog settings."""
    log: Log = structlog.wrap_logger(
        _Lines(file),
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
    )
    return log
