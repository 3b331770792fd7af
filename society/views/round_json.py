"""One round as plain data, for `replay --round N --json`."""

from typing import Any

from broker.records import LotRecord, RoundRecord
from protocols.grids import PackedPuzzle


def round_json(record: RoundRecord) -> dict[str, Any]:
    return {
        "round": record.number,
        "task": record.task_id,
        "held_out": record.held_out,
        "train": _pairs(record.puzzle),
        "subtasks": [
            {"agent": agent, "helper": hire.helper, "work": hire.work, "train": _pairs(hire.puzzle)}
            for agent, hire in sorted(record.subtasks.items())
        ],
        "late": record.late,
        "errors": sorted(record.troubled),
        "lots": [_lot_json(lot) for lot in record.lots],
    }


def _pairs(puzzle: PackedPuzzle) -> list[dict[str, Any]]:
    return [{"input": before.rows(), "output": after.rows()} for before, after in puzzle.demonstrations]


def _lot_json(lot: LotRecord) -> dict[str, Any]:
    bids = [
        {
            "agent": agent,
            "shadow": agent not in lot.seats,
            "grid": guess.grid.rows(),
            "confidence_bps": guess.confidence_bps,
            "price": opening.call.bid.price,
            "program": program,
        }
        for agent, opening in sorted(lot.openings.items())
        for guess, program in opening.guesses_with_programs()
    ]
    payments = lot.ended.payments if lot.ended else ()
    return {
        "lot": lot.number,
        "stake": lot.stake,
        "seats": lot.seats,
        "input": lot.test_input.rows(),
        "answer": lot.answer and lot.answer.rows(),
        "attempts": [grid.rows() for grid in lot.attempts],
        "solved": lot.answer and lot.solved,
        "bids": bids,
        "unrevealed": sorted(lot.sealed - lot.openings.keys()),
        "hires": [{"agent": a, "helper": h.helper, "share_bps": h.share_bps} for a, h in sorted(lot.hires.items())],
        "payments": [{"agent": paid.agent, "reason": paid.reason, "amount": paid.amount} for paid in payments],
    }
