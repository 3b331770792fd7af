"""Asks a child process for the steps of a round's programs."""

import json
import subprocess
from collections.abc import Collection
from contextlib import suppress
from threading import Lock
from typing import Any

from broker.reports.records import RoundRecord
from protocols.grids import PackedGrid
from society.processes.children import start_module


class Stepper:
    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = Lock()

    def of_round(self, record: RoundRecord, minds: Collection[str]) -> list[list[list[dict[str, Any]]]]:
        """For each lot and each of its guesses, in the order of `round_json`."""
        return [
            [
                self._steps(program, lot.test_input, guess.grid) if agent in minds else []
                for agent, opening in sorted(lot.openings.items())
                for guess, program in opening.guesses_with_programs()
            ]
            for lot in record.lots
        ]

    def close(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(BrokenPipeError), child:
                child.kill()

    def _steps(self, program: str, given: PackedGrid, bid: PackedGrid) -> list[dict[str, Any]]:
        """Empty unless the program, run again, ends in the grid that was bid or has an `unknown` operation."""
        with self._lock:
            child = self._child = self._child or start_module("society.dashboard.steps")
            assert child.stdin and child.stdout
            try:
                child.stdin.write(json.dumps([program, given.rows()]).encode() + b"\n")
                child.stdin.flush()
                steps: list[dict[str, Any]] = json.loads(child.stdout.readline())
            except (OSError, ValueError):
                self.close()
                return []
        return steps if steps and ("unknown" in steps[-1] or steps[-1]["grid"] == bid.rows()) else []
