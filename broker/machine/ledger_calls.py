"""What a run asks of its ledger: accounts, funds, and each call with its nonce. It does no I/O."""

from collections import Counter, deque

from broker import events
from broker.machine.economy import Closing
from broker.machine.instructions import Admit, Instruction, LedgerCall, Reach, Submit
from broker.machine.round import Round
from chain.ledger import Transaction
from chain.market import MAX_PERIOD_BLOCKS, SETTLING_IS_OVER
from protocols import calls
from protocols.commitments import task_digest
from protocols.messages import Endorsement
from protocols.outcomes import require
from protocols.values import BROKER_NAME, Amount

# The local clock moves only when it is told to, so any short period serves. Journals depend on this one.
_LOCAL_PERIOD_BLOCKS = 2
# A nested society cannot know how many lots will come, so it is funded for this many.
_NESTED_LOTS = 10**9


class LedgerCalls:
    """It adds to the state machine's `instructions`, or to `pending` if the run overlaps its calls.

    `height` is the last block that the ledger told of.
    """

    def __init__(self, started: events.RunStarted, instructions: deque[Instruction]) -> None:
        self.height = 0
        self._settings = settings = started.settings
        self.pending: list[LedgerCall] = []
        self._ask = self.pending.append if settings.overlaps else instructions.append
        self._nonces: Counter[str] = Counter()
        self._lot_count = _NESTED_LOTS if settings.outer else sum(listing.tests for listing in started.tasks)
        self._next_lot = settings.chain.first_lot if settings.chain else 0
        self._stake = settings.stake_limit
        # Each round that closes ahead takes a block of the oldest's time for reveals.
        ahead = settings.window * settings.closes_ahead
        self._period = settings.chain.period_blocks if settings.chain else _LOCAL_PERIOD_BLOCKS + ahead

    def open_account(self, name: str, chain_key: bytes = b"", balance: int | None = None) -> None:
        """Without a first `balance`, it is funded for the whole run."""
        if self._settings.chain:
            self._ask(Admit(name, chain_key))
            return
        if name != BROKER_NAME:
            self.submit(0, name, calls.RegisterAgent(Amount(self._stake)))
        if name in (reputations := self._settings.reputations or {}):
            self.submit(0, BROKER_NAME, calls.SetReputation(name, reputations[name]))
        if balance is None:
            self.fund(name, 0)
        elif balance:
            self.submit(0, name, calls.Deposit(Amount(balance)))

    def close_accounts(self, closing: Closing) -> None:
        """Makes the ledger agree with what the economy has decided after a round."""
        if closing.slashed:
            self.submit(0, BROKER_NAME, calls.Reclaim(Amount(closing.slashed)))
        for name, charge in closing.charged.charges.items():
            self._transfer(name, BROKER_NAME, charge.work + charge.rent + charge.tax)
        for died in closing.deaths:
            self._transfer(died.agent, BROKER_NAME, died.estate)
        is_control = self._settings.economy and self._settings.economy.control
        for born in closing.births:
            self.open_account(born.agent, balance=0)
            self._transfer(BROKER_NAME if is_control else born.parent, born.agent, born.endowment)

    def _transfer(self, payer: str, payee: str, amount: int) -> None:
        if amount:
            self.submit(0, payer, calls.Transfer(payee, Amount(amount)))

    def fund(self, account: str, balance: int) -> None:
        """For every lot of the run."""
        each = self._settings.bounty if account == BROKER_NAME else self._stake
        if (lacking := each * self._lot_count - balance) > 0:
            self.submit(0, account, calls.Deposit(Amount(lacking)))

    def post(self, offer: events.TaskOffered) -> tuple[int, ...]:
        """Returns the lots' numbers."""
        settings, lots = self._settings, range(self._next_lot, self._next_lot + len(offer.puzzle.test_inputs))
        self._next_lot = lots.stop
        # Each round ahead moves the local clock on by at most a period and a block. A chain's waits for nobody.
        deadline = self.height + (MAX_PERIOD_BLOCKS if settings.chain else settings.window * (self._period + 1))
        for lot, grid, commitment in zip(lots, offer.puzzle.test_inputs, offer.answer_commitments, strict=True):
            terms = (settings.bounty, task_digest(offer.puzzle, grid), commitment, offer.seats, deadline)
            self.submit(offer.round, BROKER_NAME, calls.PostTask(lot, *terms, self._period, self._period))
        return tuple(lots)

    def close_bids(self, round_: Round) -> None:
        """Reveals must come in a later block."""
        round_.closed_at = self.height
        for lot in round_.lots:
            self.submit(round_.number, BROKER_NAME, calls.CloseBids(lot))
        if not self._settings.overlaps:
            self._ask(Reach(self.height + 1))

    def note_closing(self, round_: Round, event: events.Transacted) -> None:
        """The time for reveals runs from the block that closed the bids, however late its receipt comes.

        An inferred receipt's height is only a guess, so the latest that is known stands for it.
        """
        if self._settings.overlaps and isinstance(event.transaction.call, calls.CloseBids):
            round_.closed_at = self.height if event.receipt.inferred else event.receipt.height

    def has_block_to_spare(self, round_: Round) -> bool:
        """Whether its reveals would still be in time in the next block."""
        return self.height < round_.closed_at + self._period

    def wait_out_reveals(self, round_: Round) -> None:
        opened_at = self.height if self._settings.chain else round_.closed_at + 1
        self._ask(Reach(opened_at + self._period))

    def are_reveals_over(self, round_: Round) -> bool:
        return self.height >= self._end_of_reveals(round_).height

    def set_aside(self, round_: Round) -> None:
        round_.is_set_aside = True
        self._ask(self._end_of_reveals(round_))

    def stop_waiting(self, round_: Round) -> None:
        """Its reveals may have come after all."""
        if round_.is_set_aside and (wait := self._end_of_reveals(round_)) in self.pending:
            self.pending.remove(wait)

    def _end_of_reveals(self, round_: Round) -> Reach:
        return Reach(round_.closed_at + self._period + 1)

    def settle(self, round_: Round, salts: tuple[bytes, ...]) -> None:
        for lot, answer, salt in zip(round_.lots, round_.answers, salts, strict=True):
            self.submit(round_.number, BROKER_NAME, calls.Settle(lot, answer, salt))

    def is_answered(self, number: int) -> bool:
        """Whether none of a round's calls is pending. Round 0 stands for the accounts and their deposits."""
        return not any(
            call.round == number if isinstance(call, Submit) else isinstance(call, Admit) and not number
            for call in self.pending
        )

    def answered_by(self, event: events.Event) -> LedgerCall | None:
        """The pending call that this event would answer."""
        for call in self.pending:
            match call, event:
                case Submit(), events.Transacted() if call.transaction.caller == event.transaction.caller:
                    return call
                case Admit(), events.Admitted() if call.agent == event.agent:
                    return call
                case Reach(), events.BlockReached() if call.height <= event.height:
                    return call
        return None

    def take_answer(self, event: events.Event, height: int) -> None:
        self.height = max(self.height, height) if self._settings.overlaps else height
        if call := self.answered_by(event):
            self.pending.remove(call)

    def take_receipt(self, event: events.Transacted) -> None:
        """Raises `RefusalError` if the run cannot go on."""
        call, refusal = event.transaction.call, event.receipt.refusal
        self.take_answer(event, event.receipt.height)
        if isinstance(call, calls.Settle) and refusal == SETTLING_IS_OVER:
            # The chain went on while the broker was down.
            self.submit(event.round, BROKER_NAME, calls.Timeout(call.lot))
        elif refusal:
            require(event.transaction.caller != BROKER_NAME, f"the ledger refused the broker: {refusal}")

    def submit(self, number: int, caller: str, call: calls.Call, endorsement: Endorsement | None = None) -> None:
        self._nonces[caller] += 1
        self._ask(Submit(number, Transaction(caller, self._nonces[caller], call, endorsement)))
