"""`society bench arc --operations`: how many tasks use each operation, and how many need it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from broker.reports.records import RoundRecord
from dsl.ops import all_operations


@dataclass(frozen=True)
class OperationUse:
    """It is `used` by a task if a right program has it, and `needed` if all the right programs for a test input do.

    A search that was denied it might still find another program, so `needed` is an upper bound.
    """

    operation: str
    used: int
    needed: int
    needed_by: tuple[str, ...]


def operation_use(records: Iterable[RoundRecord]) -> list[OperationUse]:
    """The most needed first. Held-out tasks are not counted, since nothing may be designed from them."""
    used, needed_by = Counter[str](), {name: list[str]() for name in all_operations()}
    for record in (record for record in records if not record.held_out):
        lots = [
            [
                set(re.findall(r"(\w+)\(", program))
                for agent, opening in lot.openings.items()
                for guess, program in opening.guesses_with_programs()
                if agent in lot.seats and guess.grid == lot.answer
            ]
            for lot in record.scored_lots
        ]
        used.update({name for programs in lots for program in programs for name in program})
        needed = {name for programs in lots if programs for name in set.intersection(*programs)}
        for name in needed & needed_by.keys():
            needed_by[name].append(record.task_id)
    rows = [OperationUse(name, used[name], len(tasks), tuple(tasks)) for name, tasks in needed_by.items()]
    return sorted(rows, key=lambda row: (-row.needed, -row.used, row.operation))
