"""What happened in each round, gathered from its events."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import prod
from typing import cast

from broker import events
from dsl.pictures import gallery
from dsl.submission import FILLER
from protocols.calls import Guess, PostTask, Subcontract
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.messages import Commit, Deliver, Hire, Opening, Reveal
from protocols.outcomes import LotEnded, LotPosted, Payment
from protocols.signing import read_frame

_FAMILY = re.compile(r"([a-z][a-z_]{0,31})-[0-9]")


@dataclass
class LotRecord:
    """`seats` holds reputations at posting. `sealed` and `openings` include the shadows' bids."""

    number: int
    test_input: PackedGrid
    stake: int
    seats: dict[str, int]
    hires: dict[str, Subcontract] = field(default_factory=dict)
    sealed: set[str] = field(default_factory=set)
    openings: dict[str, Opening] = field(default_factory=dict)
    answer: PackedGrid | None = None
    ended: LotEnded | None = None
    bounty: int = 0

    @property
    def attempts(self) -> tuple[PackedGrid, ...]:
        return self.ended.attempts if self.ended else ()

    @property
    def payments(self) -> tuple[Payment, ...]:
        return self.ended.payments if self.ended else ()

    @property
    def solved(self) -> bool:
        return self.is_solved_by(self.attempts)

    def is_solved_by(self, attempts: tuple[PackedGrid, ...]) -> bool:
        """Judged as the submission will be, in which the filler stands in for no attempt."""
        return self.answer in (attempts or [PackedGrid.from_rows(FILLER)])

    def lone_solvers(self) -> set[str]:
        """Those who were right when no other agent with a seat was."""
        right = self.right_bidders()
        return {agent for agent in right if right & self.seats.keys() <= {agent}}

    def first_guesses(self) -> dict[str, Guess]:
        """Calibration leaves second guesses out: nearly all are faint and wrong, which would flatter any bidder."""
        return {agent: opening.call.bid.guesses[0] for agent, opening in self.openings.items()}

    def right_bidders(self) -> set[str]:
        bids = {agent: opening.call.bid for agent, opening in self.openings.items()}
        return {agent for agent, bid in bids.items() if any(guess.grid == self.answer for guess in bid.guesses)}


@dataclass
class Spending:
    """What an agent says that it spent, on its own bids and on helping others."""

    work: int = 0
    costs: dict[str, float] = field(default_factory=dict)
    cpu_seconds: float = 0.0

    def add(self, work: int, costs: Mapping[str, float]) -> None:
        self.work += work
        for name, amount in costs.items():
            self.costs[name] = self.costs.get(name, 0.0) + amount


@dataclass
class RoundRecord:
    """One task's passage through the market.

    `cpu_seconds` is what the agents with seats spent on it. Only a history of the whole run knows CPU times.
    """

    number: int
    task_id: str
    held_out: bool
    puzzle: PackedPuzzle
    seats: tuple[str, ...]
    shadows: tuple[str, ...]
    lots: list[LotRecord] = field(default_factory=list)
    subtasks: dict[str, Hire] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)
    troubled: set[str] = field(default_factory=set)
    # The steps of its auction, if it had one.
    auction: list[events.WorkSold] = field(default_factory=list)
    # What followed it, in an economy.
    charges: dict[str, events.Charge] = field(default_factory=dict)
    births: list[events.Born] = field(default_factory=list)
    deaths: list[events.Died] = field(default_factory=list)
    cpu_seconds: float = field(default=0.0, compare=False)
    spending: dict[str, Spending] = field(default_factory=dict, compare=False)

    @property
    def kind(self) -> str:
        """The family that its id names, as in `cell-12`; or else how its outputs' sizes compare with
        its inputs'.
        """
        if family := _FAMILY.match(self.task_id):
            return family[1]
        pairs = [(before.rows(), after.rows()) for before, after in self.puzzle.demonstrations]
        sizes = [((len(a), len(a[0])), (len(b), len(b[0]))) for a, b in pairs]
        if all(before == after for before, after in sizes):
            return "same size"
        return "larger" if sum(prod(after) - prod(before) for before, after in sizes) > 0 else "smaller"

    @property
    def late(self) -> list[str]:
        return [agent for agent in (*self.seats, *self.shadows) if agent not in self.answered]

    @property
    def scored_lots(self) -> list[LotRecord]:
        return [lot for lot in self.lots if lot.answer is not None]

    @property
    def score(self) -> float | None:
        scored = self.scored_lots
        return sum(lot.solved for lot in scored) / len(scored) if scored else None

    def bought(self, agent: str) -> int:
        return sum(sale.work for step in self.auction for sale in step.sales if sale.agent == agent)

    def work_of(self, agent: str) -> int:
        """As it reported."""
        return self.spending[agent].work if agent in self.spending else 0

    def silence(self, lot: LotRecord, agent: str) -> str:
        """Why the lot has no revealed bid from this agent."""
        if agent in lot.sealed:
            return "unrevealed"
        return "late" if agent not in self.answered else "failed" if agent in self.troubled else "passed"

    def lot(self, number: int) -> LotRecord:
        return self.lots[number - self.lots[0].number]

    def _repr_html_(self) -> str:
        rows = [
            [(f"demonstration {number}", before.rows()), ("output", after.rows())]
            for number, (before, after) in enumerate(self.puzzle.demonstrations, 1)
        ]
        for test, lot in enumerate(self.lots, 1):
            attempts = [(f"attempt {number}", grid.rows()) for number, grid in enumerate(lot.attempts, 1)]
            answer = [("answer", lot.answer.rows())] if lot.answer else []
            rows.append([(f"test {test}", lot.test_input.rows()), *attempts, *answer])
        return gallery(f"Round {self.number}: task {self.task_id}", rows)


class Recorder:
    """Needs only the run's first event and a round's own events, so one round can be read without the rest."""

    def __init__(self, started: events.RunStarted) -> None:
        self._run, self._has_economy = started.run, bool(started.settings.economy)
        self.in_flight: dict[int, RoundRecord] = {}

    def apply(self, event: events.Event) -> RoundRecord | None:
        """Returns a round when its last lot ends; or, if it ends before an earlier one, when it is released.

        In an economy, it is returned when its agents have been charged.
        """
        match event:
            case events.TaskOffered():
                self.in_flight[event.round] = RoundRecord(
                    event.round, event.task_id, event.held_out, event.puzzle, event.seats, event.shadows
                )
            case events.Heard():
                self.hear(event.agent, read_frame(event.frame, self._run).message)
            case events.WorkSold():
                self.in_flight[event.round].auction.append(event)
            case events.AnswersOpened():
                for lot, answer in zip(self.in_flight[event.round].lots, event.answers, strict=True):
                    lot.answer = answer
            case events.Transacted() if isinstance(posted := event.receipt.outcome, LotPosted):
                record = self.in_flight[event.round]
                test_input = record.puzzle.test_inputs[len(record.lots)]
                bounty = cast(PostTask, event.transaction.call).bounty
                record.lots.append(LotRecord(posted.lot, test_input, posted.stake, posted.seats, bounty=bounty))
            case events.Transacted() if isinstance(ended := event.receipt.outcome, LotEnded):
                record = self.in_flight[event.round]
                record.lot(ended.lot).ended = ended
                is_due = event.round - 1 not in self.in_flight and not self._has_economy
                if is_due and all(lot.ended for lot in record.lots):
                    return self.in_flight.pop(event.round)
            case events.Born():
                self.in_flight[event.round].births.append(event)
            case events.Died():
                self.in_flight[event.round].deaths.append(event)
            case events.Charged():
                self.in_flight[event.round].charges = event.charges
                return self.in_flight.pop(event.round)
            case events.RoundReleased():
                return self.in_flight.pop(event.round, None)
        return None

    def hear(self, agent: str, message: object) -> None:
        if isinstance(message, Commit | Deliver):
            spending = self.in_flight[message.round].spending
            spending.setdefault(agent, Spending()).add(message.work, message.costs)
        if isinstance(message, Commit):
            record = self.in_flight[message.round]
            record.answered.add(agent)
            if message.trouble:
                record.troubled.add(agent)
            for bid in message.bids:
                record.lot(bid.lot).sealed.add(agent)
            for hire in message.hires:
                record.lot(hire.lot).hires[agent] = hire
        elif isinstance(message, Hire):
            record = self.in_flight[message.round]
            record.subtasks[agent] = message
            for lot in record.lots:
                lot.hires[agent] = message.subcontract(lot.number)
        elif isinstance(message, Reveal):
            for opening in message.openings:
                self.in_flight[message.round].lot(opening.call.lot).openings[agent] = opening
