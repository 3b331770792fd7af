"""The broker as a state machine. Events go in; instructions and announcements come out. It does no I/O.

While `instructions` is not empty, the next event must answer the first of them. Otherwise it is an
input: a request that `check` has accepted, a departure, a missed deadline or the order to stop. The one exception
is a run whose rules fail, or that is interrupted on a chain: it stops with its instructions unanswered. A run that
overlaps its calls keeps them apart, in `pending`, and their answers are inputs too: see `overlap`.

The window of rounds. One round at a time would idle the fast agents while the slowest thinks. Letting each round
end when it likes would make reputations, and so results, depend on timing. So up to `window` rounds take bids at
once, but they close and settle in order, and a new task is posted at the very moment that the oldest settles. Task
n therefore sees the reputations left by task n − window, however fast or slow the agents are. For the same reason,
no round settles while a child that the `economy` has made is still loading.
"""

from collections import Counter, deque

from msgspec.structs import replace

from broker import events
from broker.machine import overlap
from broker.machine.auction import Auction
from broker.machine.credibility import Credibility
from broker.machine.economy import Economy
from broker.machine.instructions import Instruction, LedgerCall, Note, OfferTask, OpenAnswers, Release, Sell
from broker.machine.ledger_calls import LedgerCalls
from broker.machine.membership import Membership
from broker.machine.round import Round, RoundState
from chain.near.transactions import name_problem
from dsl.named_sets import NOT_TO_LEARN
from protocols import calls
from protocols.messages import (
    RUN_IS_OVER,
    Announcement,
    BidsClosed,
    Commit,
    Deliver,
    HelpGiven,
    Hire,
    Join,
    Leave,
    Reveal,
    RoundOpened,
    RunOver,
    WorkOffer,
    market_calls,
)
from protocols.outcomes import RefusalError, require
from protocols.signing import Letter, read_frame
from protocols.values import BROKER_NAME, Amount


class BrokerState:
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
        self._rounds: dict[int, Round] = {}
        # As agents may know them: what held-out rounds paid is left out.
        self._told_balances: Counter[str] = Counter()
        self._credibility = Credibility(started.settings.auction.trusted if started.settings.auction else ())
        self._ledger_calls = LedgerCalls(started, self.instructions)
        self.pending = self._ledger_calls.pending
        self._economy = Economy(started) if started.settings.economy else None
        self._ledger_calls.open_account(BROKER_NAME, balance=self._economy.fund if self._economy else None)

    @property
    def finished(self) -> bool:
        return self.rounds_offered == len(self.listings) and not self._rounds

    @property
    def deadline(self) -> events.DeadlineMissed | None:
        """The event to apply if the present wait goes on too long."""
        oldest = next(iter(self._rounds.values()), None)
        if self.settings.overlaps:
            oldest = overlap.waiting_for_agents(self._rounds.values())
        if oldest is None or self.instructions or self.membership.newborn:
            return None
        return events.DeadlineMissed(oldest.number, oldest.phase)

    def auction_of(self, number: int) -> Auction:
        """Raises `RefusalError` unless that round is in flight and has one."""
        if not (auction := self._in_flight(number).auction):
            raise RefusalError("the round has no auction")
        return auction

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
        if isinstance(message, WorkOffer):
            return agent if self.auction_of(message.round).check_offer(agent, message) else None
        if isinstance(message, Deliver):
            return agent if self._in_flight(message.round).check_delivery(agent, message) else None
        if isinstance(message, Commit):
            return agent if self._in_flight(message.round).check_commit(agent, message) else None
        if isinstance(message, Reveal):
            return agent if self._in_flight(message.round).check_reveal(agent, message, self.settings) else None
        raise RefusalError("this is not a request")

    def answered_by(self, event: events.Event) -> LedgerCall | None:
        return self._ledger_calls.answered_by(event)

    def apply(self, event: events.Event, letter: Letter | None = None) -> None:
        """`letter` spares reading a `Heard` frame again."""
        if self.instructions and not self.status and not isinstance(event, events.RunStopped):
            self.instructions.popleft()
        match event:
            case events.Heard():
                self._hear(event.agent, letter or read_frame(event.frame, self._run))
            case events.Departed() if self._economy and event.agent in self.membership.newborn:
                self.membership.remove(event.agent)
                self._economy.give_up_on(event.agent)
            case events.Departed():
                self._part_with(event.agent)
            case events.DeadlineMissed(phase="offers" | "last offers"):
                self._rounds[event.round].miss_offers(may_go_on=not self.settings.time_limit_seconds)
            case events.DeadlineMissed(phase="hires"):
                self.announcements += self._rounds[event.round].end_hires()
            case events.DeadlineMissed():
                self._rounds[event.round].expired = True
            case events.Admitted():
                self._ledger_calls.take_answer(event, event.standing.height)
                self._told_balances[event.agent] = event.standing.balance
                self._ledger_calls.fund(event.agent, event.standing.balance)
            case events.TaskArrived():
                self.listings.append(event.listing)
            case events.TaskOffered():
                self._open(event)
            case events.Born():
                self.membership.add_child(event.agent, event.key)
                self._credibility.inherit(event.agent, event.parent)
            case events.Died():
                self.membership.remove(event.agent)
            case events.WorkSold():
                self.auction_of(event.round).take_step(event)
            case events.Transacted():
                self._ledger_calls.take_receipt(event)
                self._told_balances.update(event.funding)
                if event.round and not event.receipt.refusal:
                    (round_ := self._rounds[event.round]).note(event.transaction.call, event.receipt.outcome)
                    self._ledger_calls.note_closing(round_, event)
                    round_.is_held = bool(round_.endings) and event.round - 1 in self._rounds
            case events.RoundReleased():
                self._rounds[event.round].is_held = False
            case events.BlockReached():
                self._ledger_calls.take_answer(event, event.height)
            case events.AnswersOpened():
                round_ = self._rounds[event.round]
                round_.answers = (None,) * len(round_.lots) if self.settings.blind else event.answers
                self._ledger_calls.settle(round_, event.salts)
                self._check_claims(round_)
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

    def _open(self, offer: events.TaskOffered) -> None:
        """It has no auction if there is nothing to sell. All are then served as under fixed shares."""
        round_ = self._rounds[offer.round] = Round(offer, self._ledger_calls.post(offer))
        self.rounds_offered = offer.round
        if terms := self.settings.auction:
            if self._economy:
                round_.shares_bps = self._economy.seat(offer.seats, len(round_.lots))
                terms = replace(terms, shares_bps=round_.shares_bps)
            believed = {name: self._credibility.believes(name) for name in self.membership.buyers(offer.seats)}
            auction = Auction(offer.round, offer.work or self.settings.work, terms, believed)
            round_.auction = auction if auction.opening_work else None

    def _close_accounts(self, economy: Economy, round_: Round) -> None:
        """A child that could get no seat is not born."""
        membership, has_tasks = self.membership, self.rounds_offered < len(self.listings)
        parents = membership.members.intersection(membership.present()) if has_tasks else ()
        self._ledger_calls.close_accounts(closing := economy.close(round_, parents, membership.is_taken))
        self.instructions += [*map(Note, closing.deaths), *map(Note, closing.births), Note(closing.charged)]

    def _check_claims(self, round_: Round) -> None:
        if round_.auction and all(round_.answers) and not round_.offer.held_out:
            for name, buyer in round_.auction.buyers.items():
                self._credibility.note(name, buyer.highest_claim_bps, round_.right_bps(name))

    def _hear(self, agent: str, letter: Letter) -> None:
        match letter.message:
            case Join() as join:
                if not (join.shadow or self.membership.has_joined(agent) or agent in self.membership.newborn):
                    balance = self._economy.open_account(agent) if self._economy else None
                    self._ledger_calls.open_account(agent, join.chain_key or b"", balance)
                self.membership.join(letter.sender, letter.number, join)
            case Leave():
                self._part_with(agent, letter.number)
            case WorkOffer() as offer:
                self.auction_of(offer.round).take_offer(agent, offer)
            case Hire() as hire:
                self.announcements.append(self._rounds[hire.round].open_hire(agent, letter.sender, hire))
                self._forward(agent, hire, letter)
            case Deliver() as delivery:
                self._rounds[delivery.round].open_hires.remove(delivery.hirer)
                self.announcements.append(HelpGiven(delivery.round, delivery.hirer, delivery.parcel))
            case Commit() as commit:
                self._rounds[commit.round].commits[agent] = commit
                del self._rounds[commit.round].awaited[agent]
                if auction := self._rounds[commit.round].auction:
                    auction.take_commit(agent, commit)
                self._forward(agent, commit, letter)
            case Reveal() as reveal:
                self._rounds[reveal.round].reveals[agent] = reveal
                del self._rounds[reveal.round].awaited[agent]
                self._forward(agent, reveal, letter)

    def _part_with(self, agent: str, number: int = 0) -> None:
        self.membership.leave(agent, number)
        for round_ in () if self.status else self._rounds.values():
            self.announcements += round_.end_hires(agent)
            if round_.auction:
                round_.auction.drop(agent)

    def _calls(self, agent: str, request: Hire | Commit | Reveal) -> tuple[calls.Call, ...]:
        round_ = self._in_flight(request.round)
        return market_calls(request, round_.lots) if agent in round_.offer.seats else ()

    def _forward(self, agent: str, request: Hire | Commit | Reveal, letter: Letter) -> None:
        for place, call in enumerate(self._calls(agent, request)):
            endorsement = letter.endorsements[place] if self.settings.chain else None
            self._ledger_calls.submit(request.round, agent, call, endorsement)

    def _step(self) -> bool:
        """Takes the one step that is due, if any is."""
        newest = self._rounds.get(self.rounds_offered)
        if sold := self._due_sale():
            self.instructions.append(Sell(sold))
        elif newest and newest.state is RoundState.POSTING and not self.settings.overlaps:
            self._announce_opened(newest)
        elif self.membership.newborn:
            return False
        elif self._may_offer():
            seats, shadows = self.membership.present(shadow=False), self.membership.present(shadow=True)
            if self._economy:
                seats = self._economy.solvent(seats, self.listings[self.rounds_offered].tests)
            self.instructions.append(OfferTask(self.rounds_offered + 1, seats, shadows))
        elif self.settings.overlaps:
            return any(map(self._advance_overlapping, overlap.movable(list(self._rounds.values()))))
        else:
            oldest = next(iter(self._rounds.values()), None)
            return oldest is not None and (self._advance(oldest) or self._close_ahead(oldest))
        return True

    def _due_sale(self) -> events.WorkSold | None:
        auctions = (round_.auction for round_ in self._rounds.values()) if self.settings.auction else ()
        return next(filter(None, (auction.due() for auction in auctions if auction)), None)

    def _may_offer(self) -> bool:
        begun = self.rounds_offered > 0 or self.membership.is_gathered(self.settings.wait_for)
        has_room = len(self._rounds) < self.settings.window
        if self.settings.overlaps:
            has_room = self._ledger_calls.is_answered(0) and overlap.has_room(self._rounds.values(), self.settings)
        return begun and self.rounds_offered < len(self.listings) and has_room

    def _advance_overlapping(self, round_: Round) -> bool:
        ledger_calls = self._ledger_calls
        if not ledger_calls.is_answered(round_.number):
            return False
        match round_.state:
            case RoundState.POSTING:
                self._announce_opened(round_)
                return True
            case RoundState.REVEALING:
                round_.expired |= ledger_calls.are_reveals_over(round_)
            case RoundState.SETTLING if round_.is_held:
                self.instructions.append(Release(round_.number))
                return True
        return self._advance(round_)

    def _close_ahead(self, oldest: Round) -> bool:
        """Agents can then serve several rounds each time that they wake."""
        if not self.settings.closes_ahead or not (round_ := self._rounds.get(self._rounds_closed + 1)):
            return False
        has_time = round_.state is RoundState.CLOSING or self._ledger_calls.has_block_to_spare(oldest)
        return not round_.awaited and has_time and self._advance(round_)

    def _advance(self, round_: Round) -> bool:
        number = round_.number
        waiting = round_.state in (RoundState.BIDDING, RoundState.REVEALING) and not round_.expired
        overdue = round_.overdue if round_.state is RoundState.BIDDING else ()
        if waiting and any(self.membership.is_present(name) and name not in overdue for name in round_.awaited):
            return False
        match round_.state:
            case RoundState.BIDDING:
                self.announcements += round_.end_hires()
                self._ledger_calls.close_bids(round_)
            case RoundState.CLOSING:
                self._rounds_closed = number
                self.announcements.append(BidsClosed(number, late=tuple(round_.awaited)))
            case RoundState.REVEALING if self.settings.overlaps:
                if round_.unrevealed_stakes and not self._ledger_calls.are_reveals_over(round_):
                    if is_news := not round_.is_set_aside:
                        self._ledger_calls.set_aside(round_)
                    return is_news
                self._ledger_calls.stop_waiting(round_)
                self.instructions.append(OpenAnswers(number))
            case RoundState.REVEALING:
                if round_.unrevealed_stakes:
                    self._ledger_calls.wait_out_reveals(round_)
                self.instructions.append(OpenAnswers(number))
            case RoundState.SETTLING:
                self._announce_settled(self._rounds.pop(number))
                if self._economy:
                    self._close_accounts(self._economy, round_)
                return True
        round_.move_on()
        return True

    def _announce_opened(self, round_: Round) -> None:
        offer, bounty, auction = round_.offer, self.settings.bounty, round_.auction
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
                {name: Amount(self._told_balances[name]) for name in self.membership.followers(offer.seats)},
                *((tuple(auction.buyers), auction.opening_work, auction.reserve) if auction else ((), 0, 0)),
                round_.shares_bps,
            )
        )

    def _announce_settled(self, round_: Round) -> None:
        offer = round_.offer
        is_followed = bool(self.membership.followers((*offer.seats, *offer.shadows)))
        self.announcements.append(round_.settlement(is_followed and offer.task_id not in NOT_TO_LEARN))
        if not offer.held_out:
            self._told_balances.update(round_.earnings)
