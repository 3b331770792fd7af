"""Reading what an outside solver answers."""

import json
from typing import Any

from agents.solver import Candidate
from dsl.grid import parse_grid
from dsl.inputs import InputError, brief

# For grids that come without a confidence: the first, then the second.
BARE_CONFIDENCES = (0.5, 0.25)


class SolverError(Exception):
    """The solver reported an error of its own, and can go on to the next task."""


def decode_line(line: bytes) -> Any:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"not a line of JSON: {brief(line.decode(errors='replace').strip())}") from None
    if isinstance(reply, dict) and "error" in reply:
        raise SolverError(str(reply["error"]))
    return reply


def parse_candidates(reply: Any, program: str) -> tuple[tuple[Candidate, ...], str]:
    """Takes a list of grids or of `[grid, confidence]` pairs, one grid or pair by itself, or null.

    Returns the good ones, and what is wrong with the first that is not.
    """
    if reply is None:
        return (), ""
    if not isinstance(reply, list):
        return (), f"expected a list of up to two grids, not {brief(reply)}"
    candidates, faults = [], []
    is_grid = max(map(_depth, reply), default=0) == 1
    entries = [reply] if is_grid or _is_pair(reply) else reply
    for number, (entry, bare_confidence) in enumerate(zip(entries, BARE_CONFIDENCES, strict=False), 1):
        try:
            candidates += [] if entry is None else [_candidate(entry, bare_confidence, program)]
        except InputError as error:
            faults.append(f"grid {number}: {error}")
    return tuple(candidates), next(iter(faults), "")


def _candidate(entry: Any, bare_confidence: float, program: str) -> Candidate:
    rows, confidence = entry if _is_pair(entry) else (entry, bare_confidence)
    if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
        raise InputError(f"the confidence {brief(confidence)} is not a number from 0 to 1")
    return Candidate(parse_grid(rows), confidence, program)


def _depth(value: object) -> int:
    depth = 0
    while isinstance(value, list) and value:
        depth, value = depth + 1, value[0]
    return depth


def _is_pair(value: Any) -> bool:
    return _depth(value) == 3 and len(value) == 2 and isinstance(value[1], int | float)
