"""One round as plain data, for `replay --round N --json` and the dashboard."""

from dataclasses import asdict
from typing import Any

from broker.reports.ranks import Ranking, Tie
from broker.reports.records import LotRecord, RoundRecord
from protocols.grids import PackedPuzzle
from protocols.outcomes import Payment
from society.terminal.auction import auction_json
from society.terminal.programs import laid_out

_REASONS = {
    "score": "for its stated confidence",
    "bonus": "as its share of the bonus for being right",
    "price": "as its price",
    "help": "for helping",
    "wrong": "slashed for a wrong bid",
    "gain": "for a bid without which the society would have missed",
    "harm": "slashed for a bid without which the society would have been right",
    "error": "slashed for the error in its stated confidence",
    "unrevealed": "slashed for not revealing its bid",
}


def why(payment: Payment) -> str:
    if payment.reason == "score" and payment.amount < 0:
        return "slashed for its confidence in a wrong grid"
    return _REASONS.get(payment.reason, f"as {payment.reason}")


def tie_told(tie: Tie) -> str:
    *others, last = tie.agents
    agents = f"{', '.join(others)} and {last}" if others else last
    if tie.between == "bids":
        return f"The bids of {agents} tie at rank {tie.rank:,} (a whole number), so the earlier name goes first."
    return f"Grids bid by {agents} tie at rank {tie.rank:,}. A hash of the lot and the grid puts them in order."


def round_json(record: RoundRecord) -> dict[str, Any]:
    return {
        "round": record.number,
        "task": record.task_id,
        "held_out": record.held_out,
        "score": record.score,
        "train": _pairs(record.puzzle),
        "subtasks": [
            {"agent": agent, "helper": hire.helper, "work": hire.work, "train": _pairs(hire.puzzle)}
            for agent, hire in sorted(record.subtasks.items())
        ],
        "auction": auction_json(record),
        "late": record.late,
        "errors": sorted(record.troubled),
        "lots": [_lot_json(record, lot) for lot in record.lots],
    }


def _pairs(puzzle: PackedPuzzle) -> list[dict[str, Any]]:
    return [{"input": before.rows(), "output": after.rows()} for before, after in puzzle.demonstrations]


def _lot_json(record: RoundRecord, lot: LotRecord) -> dict[str, Any]:
    ranking = Ranking(lot)
    bids = [
        {
            "agent": agent,
            "shadow": agent not in lot.seats,
            "grid": guess.grid.rows(),
            "confidence_bps": guess.confidence_bps,
            "price": int(opening.call.bid.price),
            "rank": ranking.of_guess(agent, place),
            "grid_rank": ranking.of_grid(guess.grid),
            "program": program,
            "program_lines": laid_out(program) if program else [],
        }
        for agent, opening in sorted(lot.openings.items())
        for place, (guess, program) in enumerate(opening.guesses_with_programs())
    ]
    silent = (agent for agent in (*record.seats, *record.shadows) if agent not in lot.openings)
    return {
        "lot": lot.number,
        "stake": int(lot.stake),
        "seats": lot.seats,
        "input": lot.test_input.rows(),
        "answer": lot.answer and lot.answer.rows(),
        "attempts": [grid.rows() for grid in lot.attempts],
        "solved": lot.answer and lot.solved,
        "bids": bids,
        "ties": [{**asdict(tie), "why": tie_told(tie)} for tie in ranking.ties()],
        "unrevealed": sorted(lot.sealed - lot.openings.keys()),
        "silent": {agent: record.silence(lot, agent) for agent in silent},
        "hires": [{"agent": a, "helper": h.helper, "share_bps": h.share_bps} for a, h in sorted(lot.hires.items())],
        "payments": [
            {"agent": paid.agent, "reason": paid.reason, "amount": int(paid.amount), "why": why(paid)}
            for paid in lot.payments
        ],
    }
