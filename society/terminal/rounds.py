"""One round, told in a line or as a whole story."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from broker.reports.ranks import Ranking
from broker.reports.records import LotRecord, RoundRecord
from protocols.calls import Guess
from protocols.grids import PackedGrid
from society.terminal.auction import auction_story
from society.terminal.grids import pictures
from society.terminal.programs import laid_out
from society.terminal.round_json import tie_told, why
from society.terminal.text import money, plain, table

_VERDICTS: dict[float | None, str] = {None: "unscored", 0: "missed", 1: "solved"}
_OUTCOMES = ("right", "partly right", "wrong", "bid", "unrevealed")


def round_line(record: RoundRecord, planned: int) -> str:
    """Whether the society solved the task, and who was right. The story has the confidences and payments."""
    agents: dict[str, list[str]] = {outcome: [] for outcome in _OUTCOMES}
    right_bidders = [lot.right_bidders() for lot in record.scored_lots]
    for agent in sorted({agent for lot in record.lots for agent in lot.sealed}):
        has_revealed = any(agent in lot.openings for lot in record.lots)
        agents[_outcome([agent in each for each in right_bidders]) if has_revealed else "unrevealed"].append(agent)
    agents["late"] = record.late
    agents["failed"] = sorted(record.troubled)
    parts = [f"{outcome}: {', '.join(names)}" for outcome, names in agents.items() if names]
    head = f"{record.number:>{len(str(planned))}}/{planned}  {plain(record.task_id)}  {_verdict(record):<6}"
    return f"{head}  {'; '.join(parts) or 'no bids'}"


def _outcome(right: list[bool]) -> str:
    """`right` has an entry for each test input whose answer is known."""
    return "bid" if not right else "right" if all(right) else "partly right" if any(right) else "wrong"


def _verdict(record: RoundRecord) -> str:
    return _VERDICTS.get(record.score, "partly")


def round_story(record: RoundRecord) -> RenderableType:
    parts: list[RenderableType] = [
        Text(f"Round {record.number}: task {plain(record.task_id)}, {_verdict(record)}", "bold")
    ]
    for number, (before, after) in enumerate(record.puzzle.demonstrations, 1):
        parts += ["", pictures([(f"demonstration {number}", before), ("becomes", after)])]
    parts += auction_story(record)
    for hirer, hire in sorted(record.subtasks.items()):
        before, after = hire.puzzle.demonstrations[0]
        parts += ["", Text(f"{hirer} posted a sub-task to {hire.helper}", "bold")]
        parts += [pictures([("demonstration 1", before), ("becomes", after)])]
    for number, lot in enumerate(record.lots, 1):
        parts += ["", Text(f"Test {number}: lot {lot.number}, stake {lot.stake:,}", "bold")]
        parts += [lot_pictures(lot), "", _bids_table(record, lot), *map(Text, _payment_lines(lot))]
        parts += map(Text, _program_lines(lot))
    return Group(*parts)


def lot_pictures(lot: LotRecord, attempts_only: bool = False) -> RenderableType:
    labels = [(label, grid) for grid, label in _labels(lot).items() if grid in lot.attempts or not attempts_only]
    answer = [] if lot.answer is None else [("answer", lot.answer)]
    return pictures([("input", lot.test_input), *labels, *answer])


def _bids_table(record: RoundRecord, lot: LotRecord) -> Table:
    priced = any(opening.call.bid.price for opening in lot.openings.values())
    bids = table("agent", ">reputation", "bid", ">confidence", *[">price"] * priced, ">rank", "")
    labels, ranking = _labels(lot), Ranking(lot)
    for agent in (*record.seats, *record.shadows):
        who = (agent, str(lot.seats.get(agent, "shadow")))
        if agent not in lot.openings:
            bids.add_row(*who, record.silence(lot, agent), style="dim")
            continue
        opening = lot.openings[agent]
        price = [f"{opening.call.bid.price:,}"] * priced
        for place, guess in enumerate(opening.call.bid.guesses):
            rank = ranking.of_guess(agent, place)
            mark = Text(_mark(lot, guess), "green" if guess.grid == lot.answer else "red")
            bids.add_row(
                *who, labels[guess.grid], confidence_told(guess), *price, "" if rank is None else f"{rank:,}", mark
            )
            who = ("", "")
    return bids


def _labels(lot: LotRecord) -> dict[PackedGrid, str]:
    labels = {grid: f"attempt {number}" for number, grid in enumerate(lot.attempts, 1)}
    for _, opening in sorted(lot.openings.items()):
        for guess in opening.call.bid.guesses:
            labels.setdefault(guess.grid, f"other {len(labels) - len(lot.attempts) + 1}")
    return labels


def _ranking_lines(lot: LotRecord) -> Iterator[str]:
    ranking = Ranking(lot)
    ranks = {label: ranking.of_grid(grid) for grid, label in _labels(lot).items()}
    if told := [f"{label} {rank:,}" for label, rank in ranks.items() if rank is not None]:
        yield f"The grids' ranks: {'; '.join(told)}."
    yield from map(tie_told, ranking.ties())


def _payment_lines(lot: LotRecord) -> Iterator[str]:
    yield ""
    yield from _ranking_lines(lot)
    for agent, hire in sorted(lot.hires.items()):
        yield f"{agent} hired {hire.helper} for {hire.share_bps / 100:g}%."
    for payment in lot.payments:
        yield f"{payment.agent}: {money(payment.amount)} {why(payment)}."
    if not lot.payments:
        yield "Nobody was paid or slashed."


def _program_lines(lot: LotRecord) -> Iterator[str]:
    labels = _labels(lot)
    for agent, opening in sorted(lot.openings.items()):
        for guess, program in opening.guesses_with_programs():
            yield from ("", f"{agent}, {labels[guess.grid]}:", *laid_out(program)) if program else ()


def confidence_told(guess: Guess) -> str:
    return f"{guess.confidence_bps / 100:.0f}%" if guess.confidence_bps >= 100 else "<1%"


def _mark(lot: LotRecord, guess: Guess) -> str:
    return "" if lot.answer is None else "right" if guess.grid == lot.answer else "wrong"
