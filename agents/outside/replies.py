"""Reading what an outside solver answers. A fault in one part of a reply does not cost the other parts."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from agents.solver import Candidate, Solution
from dsl.grid import parse_grid
from dsl.inputs import InputError, brief
from protocols.messages import Costs, added_costs, checked_costs
from protocols.values import clip

# For grids that come without a confidence: the first, then the second.
BARE_CONFIDENCES = (0.5, 0.25)
_KEYS = ("guesses", "explanations", "price", "costs", "hire", "state")
_GUESS_KEYS = ("grid", "confidence", "explanation")


class SolverError(Exception):
    """The solver gave no answer, and can go on to the next task. `reply` is its own report of that, if any."""

    def __init__(self, cause: str, reply: dict[str, Any] | None = None) -> None:
        super().__init__(cause)
        self.reply = reply or {}


@dataclass
class Reply:
    """The answer for one test input. One that `is_rubbish` has nothing of an answer's form."""

    candidates: tuple[Candidate, ...] = ()
    price: int | None = None
    costs: Costs = field(default_factory=dict)
    hire: Any = None
    trouble: str = ""
    is_rubbish: bool = False

    @contextmanager
    def reading(self, part: str) -> Iterator[None]:
        """Notes the first fault, and goes on."""
        try:
            yield
        except (InputError, ValueError) as error:
            self.trouble = self.trouble or f"bad answer: {part}{': ' * bool(part)}{error}"


def decode_line(line: bytes) -> Any:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        raise InputError(f"not a line of JSON: {brief(line.decode(errors='replace').strip())}") from None
    if isinstance(reply, dict) and "error" in reply:
        raise SolverError(f"the solver raised {reply['error']}", reply)
    return reply


def parse_reply(content: Any, description: str) -> Reply:
    """Takes guesses by themselves, or a dict that has them. `description` stands in for a missing explanation."""
    is_whole = isinstance(content, dict) and "grid" not in content
    reply, parts = Reply(), content if is_whole else {"guesses": content}
    explanations: list[Any] = []
    with reply.reading(""):
        _check_keys(parts, _KEYS)
    with reply.reading("explanations"):
        explanations = _listed(parts.get("explanations"))
    with reply.reading(""):
        for place, entry in enumerate(_entries(parts.get("guesses"))[: len(BARE_CONFIDENCES)]):
            with reply.reading(f"grid {place + 1}"):
                explanation = next(iter(explanations[place:]), None) or description
                reply.candidates += () if entry is None else (_candidate(entry, place, explanation),)
    reply.is_rubbish = bool(reply.trouble) and not reply.candidates
    with reply.reading("price"):
        reply.price = _price(parts.get("price"))
    with reply.reading(""):
        reply.costs = checked_costs(parts.get("costs") or {})
    reply.hire = parts.get("hire")
    return reply


def solution_of(replies: Sequence[Reply]) -> Solution:
    return Solution(
        tuple(reply.candidates for reply in replies),
        clip(next((reply.trouble for reply in replies if reply.trouble), "")),
        prices=tuple(reply.price for reply in replies),
        costs=added_costs(*(reply.costs for reply in replies)),
    )


def as_guesses(candidates: Sequence[Candidate]) -> list[dict[str, Any]]:
    """In the form in which a solver could give them back."""
    return [
        {"grid": each.grid.tolist(), "confidence": float(each.confidence), "explanation": each.program}
        for each in candidates
    ]


def _check_keys(content: dict[str, Any], valid: Sequence[str]) -> None:
    for key in sorted(content.keys() - valid):
        raise InputError(f"no key {brief(key)}; there are {', '.join(valid)}")


def _listed(texts: Any) -> list[Any]:
    if not isinstance(texts, list | str | None):
        raise InputError(f"expected a text for each grid, not {brief(texts)}")
    return texts if isinstance(texts, list) else [texts]


def _entries(guesses: Any) -> list[Any]:
    """From a list of guesses, one guess by itself, or null."""
    if guesses is None or isinstance(guesses, dict):
        return [guesses]
    if not isinstance(guesses, list):
        raise InputError(f"expected a list of up to two grids, not {brief(guesses)}")
    is_grid = max(map(_depth, guesses), default=0) == 1 and not any(isinstance(row, dict) for row in guesses)
    return [guesses] if is_grid or _is_pair(guesses) else guesses


def _candidate(entry: Any, place: int, explanation: Any) -> Candidate:
    """From a grid, a `[grid, confidence]` pair, or a dict."""
    if not isinstance(entry, dict):
        entry = dict(zip(_GUESS_KEYS, entry if _is_pair(entry) else [entry], strict=False))
    _check_keys(entry, _GUESS_KEYS)
    confidence = entry.get("confidence", BARE_CONFIDENCES[place])
    if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
        raise InputError(f"the confidence {brief(confidence)} is not a number from 0 to 1")
    return Candidate(parse_grid(entry.get("grid")), confidence, str(entry.get("explanation") or explanation))


def _price(price: Any) -> int | None:
    if price is not None and (type(price) not in (int, float) or not 1 <= price < float("inf")):
        raise InputError(f"{brief(price)} is not a number of the bounty's units, from 1")
    return None if price is None else round(price)


def _depth(value: object) -> int:
    depth = 0
    while isinstance(value, list) and value:
        depth, value = depth + 1, value[0]
    return depth


def _is_pair(value: Any) -> bool:
    return _depth(value) == 3 and len(value) == 2 and isinstance(value[1], int | float)
