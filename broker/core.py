"""The broker as a state machine. Events go in; instructions and announcements come out. It does no I/O.

While `instructions` is not empty, the next event must answer the first of them. Otherwise it is an
input: a request that `check` has accepted, a departure, a missed deadline or the order to stop.

Up to `window` rounds take bids at once, and they close and settle in order. A new task is
posted at the moment that the oldest settles. Task n therefore sees the reputations left by task n − window,
however fast or slow the agents are.
"""

from collections import Counter, deque

from broker import events
from broker.instructions import Admit, Instruction, OfferTask, OpenAnswers, Reach, Submit
from broker.membership import Membership
from broker.round import Round, Stage
from chain.ledger import Transaction
from chain.market import MAX_PERIOD_BLOCKS, SETTLING_IS_OVER
from chain.near.transactions import name_problem
from chain.outcomes import LotEnded, LotPosted, RefusalError, require
from chain.rules import RULES
from dsl.named_sets import NOT_TO_LEARN
from protocols import calls
from protocols.commitments import task_digest
from protocols.messages import (
    RUN_IS_OVER,
    Announcement,
    BidsClosed,
    Commit,
    Deliver,
    Endorsement,
    HelpGiven,
    HelpWanted,
    Hire,
    Join,
    Leave,
    Reveal,
    RoundOpened,
    RoundSettled,
    RunOver,
    market_calls,
)
from protocols.signing import Letter, read_frame
from protocols.values import BROKER_NAME, Amount

_LOCAL_PERIOD_BLOCKS = 2
# A nested society cannot know how many lots will come, so it is funded for this many.
_NESTED_LOTS = 10**9


class Core:
    def __init__(self, started: events.RunStarted) -> None:
        self.settings = started.settings
        self.membership = Membership(started.members, started.settings.max_seats)
        self.instructions: deque[Instruction] = deque()
        self.announcements: list[Announcement] = []
        self.rounds_offered = 0
        self._rounds_closed = 0
        self.status: events.Status | None = None
        self.closed = False
        self.launch = 0
        self._present_at_stop: tuple[str, ...] = ()
        self._run = started.run
        self.listings = list(started.tasks)
        self._lot_count = _NESTED_LOTS if self.settings.outer else sum(listing.tests for listing in started.tasks)
        self._rounds: dict[int, Round] = {}
        self._nonces: Counter[str] = Counter()
        chain = self.settings.chain
        self._next_lot = chain.first_lot if chain else 0
        # Each round that closes ahead takes a block of the oldest's time for reveals.
        ahead = self.settings.window * self.settings.closes_ahead
        self._period = chain.period_blocks if chain else _LOCAL_PERIOD_BLOCKS + ahead
        self._stake = RULES[self.settings.rules].stake(self.settings.bounty, 1)
        self._height = 0
        if chain:
            self.instructions.append(Admit(BROKER_NAME))
        else:
            self._fund(BROKER_NAME, 0)

    @property
    def finished(self) -> bool:
        return self.rounds_offered == len(self.listings) and not self._rounds

    @property
    def deadline(self) -> events.DeadlineMissed | None:
        """The event to apply if the present wait goes on too long."""
        oldest = next(iter(self._rounds.values()), None)
        if oldest is None or self.instructions:
            return None
        return events.DeadlineMissed(oldest.offer.round, oldest.phase)

    def check(self, letter: Letter) -> str | None:
        """The sender's name; None for a repeat, which needs only its acknowledgement; or `RefusalError`."""
        message = letter.message
        require(not self.status or isinstance(message, Leave), RUN_IS_OVER)
        if isinstance(message, Join):
            self.membership.check_join(letter.sender, message)
            if self.settings.chain and not message.shadow:
                require(message.chain_key, "on NEAR, an agent joins with a chain_key")
                require(not (problem := name_problem(message.name, self.settings.market)), problem)
            return message.name if self.membership.is_news(message.name, letter.number) else None
        agent = self.membership.name_of(letter.sender)
        if isinstance(message, Leave):
            is_stale = message.farewell and not self.status
            return agent if self.membership.is_news(agent, letter.number) and not is_stale else None
        if self.settings.chain and isinstance(message, Hire | Commit | Reveal):
            require(len(letter.endorsements) == len(self._calls(agent, message)), "endorse each call, once")
        if isinstance(message, Hire):
            is_new = self._in_flight(message.round).check_hire(agent, message, self.settings)
            require(not is_new or self.membership.helps(message.helper), "the helper has gone, or takes no hires")
            is_fit = not message.rivals or self.membership.judges([message.helper])
            require(not is_new or is_fit, "the helper does not judge")
            return agent if is_new else None
        if isinstance(message, Deliver):
            return agent if self._in_flight(message.round).check_delivery(agent, message) else None
        if isinstance(message, Commit):
            return agent if self._in_flight(message.round).check_commit(agent, message) else None
        if isinstance(message, Reveal):
            return agent if self._in_flight(message.round).check_reveal(agent, message, self.settings) else None
        raise RefusalError("this is not a request")

    def apply(self, event: events.Event, letter: Letter | None = None) -> None:
        """`letter` spares reading a `Heard` frame again."""
        if self.instructions:
            self.instructions.popleft()
        match event:
            case events.Heard():
                self._hear(event.agent, letter or read_frame(event.frame, self._run))
            case events.Departed():
                self._part_with(event.agent)
            case events.DeadlineMissed(phase="hires"):
                self._end_hires(self._rounds[event.round])
            case events.DeadlineMissed():
                self._rounds[event.round].expired = True
            case events.Admitted():
                self._height = event.standing.height
                self._fund(event.agent, event.standing.balance)
            case events.TaskArrived():
                self.listings.append(event.listing)
            case events.TaskOffered():
                self._post(event)
            case events.Transacted():
                self._take_receipt(event)
            case events.BlockReached():
                self._height = event.height
            case events.AnswersOpened():
                self._settle(event)
            case events.RunStopped():
                self.status, self._present_at_stop = event.status, self.membership.present()
                self.announcements.append(RunOver(event.status == "complete", self.launch))
            case events.RunClosed():
                self.closed = True
            case events.RunResumed():
                self.status, self.closed, self.launch = None, False, self.launch + 1
                self.membership.recall(self._present_at_stop)
        while not self.instructions and not self.status and self._step():
            pass

    def _in_flight(self, number: int) -> Round:
        require(number <= self.rounds_offered, "there is no such round")
        require(number in self._rounds, "late: the round is over")
        return self._rounds[number]

    def _hear(self, agent: str, letter: Letter) -> None:
        match letter.message:
            case Join() as join:
                if not join.shadow and not self.membership.has_joined(agent):
                    self._enrol(agent, join)
                self.membership.join(letter.sender, letter.number, join)
            case Leave():
                self._part_with(agent, letter.number)
            case Hire() as hire:
                self._open_hire(agent, letter.sender, hire)
                self._forward(agent, hire, letter)
            case Deliver() as delivery:
                self._rounds[delivery.round].open_hires.remove(delivery.hirer)
                self.announcements.append(HelpGiven(delivery.round, delivery.hirer, delivery.parcel))
            case Commit() as commit:
                self._rounds[commit.round].commits[agent] = commit
                del self._rounds[commit.round].awaited[agent]
                self._forward(agent, commit, letter)
            case Reveal() as reveal:
                self._rounds[reveal.round].reveals[agent] = reveal
                del self._rounds[reveal.round].awaited[agent]
                self._forward(agent, reveal, letter)

    def _enrol(self, agent: str, join: Join) -> None:
        if self.settings.chain:
            self.instructions.append(Admit(agent, join.chain_key or b""))
        else:
            self._submit(0, agent, calls.RegisterAgent(Amount(self._stake)))
            self._fund(agent, 0)

    def _fund(self, account: str, balance: int) -> None:
        each = self.settings.bounty if account == BROKER_NAME else self._stake
        if (lacking := each * self._lot_count - balance) > 0:
            self._submit(0, account, calls.Deposit(Amount(lacking)))

    def _part_with(self, agent: str, number: int = 0) -> None:
        self.membership.leave(agent, number)
        for round_ in () if self.status else self._rounds.values():
            self._end_hires(round_, agent)

    def _open_hire(self, hirer: str, key: bytes, hire: Hire) -> None:
        round_ = self._rounds[hire.round]
        round_.hires[hirer] = hire
        round_.open_hires.append(hirer)
        self.announcements.append(
            HelpWanted(hire.round, hirer, key, hire.helper, hire.puzzle, hire.work, hire.rivals)
        )

    def _end_hires(self, round_: Round, helper: str | None = None) -> None:
        """Of one helper, or of all. Their hirers can then bid without them."""
        for hirer in [name for name in round_.open_hires if helper in (None, round_.hires[name].helper)]:
            round_.open_hires.remove(hirer)
            self.announcements.append(HelpGiven(round_.offer.round, hirer))

    def _calls(self, agent: str, request: Hire | Commit | Reveal) -> tuple[calls.Call, ...]:
        round_ = self._in_flight(request.round)
        return market_calls(request, round_.lots) if agent in round_.offer.seats else ()

    def _forward(self, agent: str, request: Hire | Commit | Reveal, letter: Letter) -> None:
        for place, call in enumerate(self._calls(agent, request)):
            self._submit(request.round, agent, call, letter.endorsements[place] if self.settings.chain else None)

    def _post(self, offer: events.TaskOffered) -> None:
        lots = tuple(range(self._next_lot, self._next_lot + len(offer.puzzle.test_inputs)))
        self._rounds[offer.round] = Round(offer, lots)
        self._next_lot += len(lots)
        self.rounds_offered = offer.round
        # Each round ahead moves the local clock on by at most a period and a block. A chain's waits for nobody.
        blocks = MAX_PERIOD_BLOCKS if self.settings.chain else self.settings.window * (self._period + 1)
        deadline = self._height + blocks
        for lot, grid, commitment in zip(lots, offer.puzzle.test_inputs, offer.answer_commitments, strict=True):
            digest = task_digest(offer.puzzle, grid)
            terms = (self.settings.bounty, digest, commitment, offer.seats, deadline)
            self._submit(offer.round, BROKER_NAME, calls.PostTask(lot, *terms, self._period, self._period))

    def _take_receipt(self, event: events.Transacted) -> None:
        call, receipt = event.transaction.call, event.receipt
        self._height = receipt.height
        if isinstance(call, calls.Settle) and receipt.refusal == SETTLING_IS_OVER:
            # The chain went on while the broker was down.
            self._submit(event.round, BROKER_NAME, calls.Timeout(call.lot))
        elif receipt.refusal:
            require(event.transaction.caller != BROKER_NAME, f"the ledger refused the broker: {receipt.refusal}")
        elif isinstance(call, (calls.PlaceBid, calls.RevealBid)):
            self._rounds[event.round].unrevealed_stakes += 1 if isinstance(call, calls.PlaceBid) else -1
        elif isinstance(receipt.outcome, LotPosted):
            self._rounds[event.round].reputations = receipt.outcome.seats
        elif isinstance(receipt.outcome, LotEnded):
            for payment in receipt.outcome.payments:
                self._rounds[event.round].earnings[payment.agent] += payment.amount

    def _settle(self, opened: events.AnswersOpened) -> None:
        round_ = self._rounds[opened.round]
        round_.answers = (None,) * len(round_.lots) if self.settings.blind else opened.answers
        for lot, answer, salt in zip(round_.lots, round_.answers, opened.salts, strict=True):
            self._submit(opened.round, BROKER_NAME, calls.Settle(lot, answer, salt))

    def _step(self) -> bool:
        """Takes the one step that is due, if any is."""
        newest = self._rounds.get(self.rounds_offered)
        if newest and newest.stage is Stage.POSTING:
            self._announce_opened(newest)
        elif self._may_offer():
            seats, shadows = self.membership.present(shadow=False), self.membership.present(shadow=True)
            self.instructions.append(OfferTask(self.rounds_offered + 1, seats, shadows))
        else:
            oldest = next(iter(self._rounds.values()), None)
            return oldest is not None and (self._advance(oldest) or self._close_ahead(oldest))
        return True

    def _may_offer(self) -> bool:
        begun = self.rounds_offered > 0 or self.membership.is_gathered(self.settings.wait_for)
        return begun and self.rounds_offered < len(self.listings) and len(self._rounds) < self.settings.window

    def _close_ahead(self, oldest: Round) -> bool:
        """Agents can then serve several rounds each time that they wake."""
        if not self.settings.closes_ahead or not (round_ := self._rounds.get(self._rounds_closed + 1)):
            return False
        has_time = round_.stage is Stage.CLOSING or self._height < oldest.closed_at + self._period
        return not round_.awaited and has_time and self._advance(round_)

    def _advance(self, round_: Round) -> bool:
        number = round_.offer.round
        waiting = round_.stage in (Stage.BIDDING, Stage.REVEALING) and not round_.expired
        if waiting and any(map(self.membership.is_present, round_.awaited)):
            return False
        match round_.stage:
            case Stage.BIDDING:
                self._end_hires(round_)
                round_.closed_at = self._height
                for lot in round_.lots:
                    self._submit(number, BROKER_NAME, calls.CloseBids(lot))
                self.instructions.append(Reach(self._height + 1))
            case Stage.CLOSING:
                self._rounds_closed = number
                self.announcements.append(BidsClosed(number, late=tuple(round_.awaited)))
            case Stage.REVEALING:
                if round_.unrevealed_stakes:
                    opened_at = self._height if self.settings.chain else round_.closed_at + 1
                    self.instructions.append(Reach(opened_at + self._period))
                self.instructions.append(OpenAnswers(number))
            case Stage.SETTLING:
                self._announce_settled(self._rounds.pop(number))
                return True
        round_.move_on()
        return True

    def _announce_opened(self, round_: Round) -> None:
        offer, bounty = round_.offer, self.settings.bounty
        round_.move_on()
        self.announcements.append(
            RoundOpened(
                offer.round,
                offer.puzzle,
                round_.lots,
                bounty,
                round_.reputations,
                offer.shadows,
                offer.held_out,
                tuple(filter(self.membership.helps, offer.seats)),
                self.settings.learn and not offer.held_out and offer.task_id not in NOT_TO_LEARN,
                self.membership.judges(offer.seats),
                offer.work,
            )
        )

    def _announce_settled(self, round_: Round) -> None:
        earnings = {agent: str(amount) for agent, amount in round_.earnings.items()}
        if round_.offer.held_out:
            self.announcements.append(RoundSettled(round_.offer.round, (None,) * len(round_.lots), {}))
        else:
            self.announcements.append(RoundSettled(round_.offer.round, round_.answers, earnings))

    def _submit(
        self, round_number: int, caller: str, call: calls.Call, endorsement: Endorsement | None = None
    ) -> None:
        self._nonces[caller] += 1
        self.instructions.append(Submit(round_number, Transaction(caller, self._nonces[caller], call, endorsement)))
