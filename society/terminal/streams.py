"""The command's standard streams. Whatever becomes of them, a run goes on and its exit status is its own."""

import io
import os
import sys
from typing import Any, TextIO


class _Output(io.FileIO):
    """What is written after its reader has gone, as `head` does, is dropped."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def prepare_streams() -> None:
    # The number of a closed stream would go to the next file opened, which would then be printed to.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stdout is sys.__stdout__:
        sys.stdout = _text_stream(1, sys.stdout)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _text_stream(2, sys.stderr)


def _text_stream(descriptor: int, first: TextIO | None) -> TextIO:
    """Characters that the stream's encoding lacks are written as escapes."""
    buffer = io.BufferedWriter(_Output(descriptor, "w", closefd=False))
    return io.TextIOWrapper(buffer, first.encoding if first else None, "backslashreplace", line_buffering=True)
