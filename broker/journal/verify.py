"""`replay --verify`: runs the broker's state machine and a fresh ledger again, and compares every step."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from broker import events
from broker.journal.signatures import checking_signatures
from broker.journal.store import BadEventError, Row, UnfinishedError, chained_rows
from broker.machine.instructions import (
    Admit,
    Instruction,
    Note,
    OfferTask,
    OpenAnswers,
    Reach,
    Release,
    Sell,
    Submit,
)
from broker.machine.local_ledger import local_ledger
from broker.machine.state import BrokerState
from broker.reports.records import Recorder, RoundRecord
from broker.reports.sharing import shares
from broker.rule_choice import is_built_in, recorded_rules, refusing
from chain.ledger import Receipt
from chain.rules import RULES
from dsl.inputs import InputError
from protocols.calls import RevealBid, Settle
from protocols.codec import MalformedError
from protocols.outcomes import LotEnded, RefusalError, require
from protocols.signing import read_frame


@dataclass
class Verification:
    """What was checked. `run` is the broker's public key and `head` the last hash, both in hex."""

    run: str
    head: str = ""
    events: int = 0
    signatures: int = 0
    commitments: int = 0
    payments: int = 0


def verify_journal(path: Path, rules_file: str | Path | None = None) -> Verification:
    """Raises `BadEventError` for the first event that fails."""
    with refusing(), checking_signatures(path) as signatures_checked:
        try:
            checked, fault = _run_again(path, rules_file), None
        except BadEventError as error:
            fault = error
        signed = signatures_checked()
    # An unfinished journal's fault names an event that is not there, so no signature can be blamed for that one.
    last_read = fault.seq - isinstance(fault, UnfinishedError) if fault else math.inf
    if signed.fault and signed.fault[0] <= last_read:
        raise BadEventError(*signed.fault)
    if fault:
        raise fault
    if signed.head.hex() != checked.head:
        raise BadEventError(checked.events, "the journal changed while it was being checked")
    checked.signatures = signed.signatures
    return checked


def _run_again(path: Path, rules_file: str | Path | None) -> Verification:
    auditor = None
    for row in chained_rows(path):
        event = row.event()
        try:
            auditor = _Auditor(event, rules_file) if isinstance(event, events.RunStarted) else auditor
            assert auditor
            auditor.audit(row, event)
        except (RefusalError, MalformedError) as error:
            raise BadEventError(row.seq, str(error)) from None
    assert auditor
    if not auditor.is_whole:
        cause = "it is missing: the run is still going or was killed, or the journal's end was cut off"
        raise UnfinishedError(row.seq + 1, f"{cause}. All events before it are sound")
    auditor.checked.head, auditor.checked.events = row.hash.hex(), row.seq
    return auditor.checked


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Readers trust a journal's events to make sense. If one trips, this finds the event that did not."""
    try:
        yield
    except InputError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RefusalError, TypeError, ValueError):
        if (
            isinstance(first := next(chained_rows(path)).event(), events.RunStarted)
            and first.settings.has_rule_file
        ):
            raise InputError(f"{path}: an event makes no sense; --verify with --rules-file finds it") from None
        verify_journal(path)
        raise


class _Auditor:
    def __init__(self, started: events.RunStarted, rules_file: str | Path | None) -> None:
        settings = started.settings
        form = RULES.get(settings.rules_form)
        known = (
            form
            and form.version == settings.rules_version
            and (settings.has_rule_file or is_built_in(settings.rules))
        )
        require(known, f"rules {settings.rules} of version {settings.rules_version} are unknown")
        rules = recorded_rules(settings, rules_file)
        as_recorded = all(
            getattr(settings, name) == value for name, value in rules.settings(settings.bounty).items()
        )
        require(as_recorded, f"the settings are not those of the rules {settings.rules}")
        self.checked = Verification(started.run.hex())
        self._started = started
        self._state = BrokerState(started)
        self._ledger = local_ledger(settings, rules.load())
        self._recorder = Recorder(started)
        self._unshared: dict[int, RoundRecord] = {}

    @property
    def is_whole(self) -> bool:
        return self._state.closed

    def audit(self, row: Row, event: events.Event) -> None:
        state = self._state
        require(not state.closed or isinstance(event, events.RunResumed), "it comes after the run's close")
        letter = read_frame(event.frame, self._started.run) if isinstance(event, events.Heard) else None
        filed = (event.tag.encode(), getattr(letter.message if letter else event, "round", 0))
        require((row.kind, row.round) == filed, "it is filed under another kind or round")
        if isinstance(event, events.RunStarted):
            return
        if state.instructions and not state.status and not self._is_stopped_midway(event):
            self._audit_answer(state.instructions[0], event)
        elif not state.status and (call := state.answered_by(event)):
            self._audit_answer(call, event)
        elif letter and isinstance(event, events.Heard):
            require(state.check(letter) == event.agent, "it is a repeat, or was signed by another agent")
        else:
            self._audit_input(event)
        state.apply(event, letter)
        self._state.announcements.clear()
        if self._started.settings.outer and (record := self._recorder.apply(event)) and not record.held_out:
            self._unshared[record.number] = record

    def _is_stopped_midway(self, event: events.Event) -> bool:
        """Rules that fail on a transaction abort the run there, though released ones cannot fail.

        And nobody need wait for a chain in order to stop.
        """
        if self._started.settings.chain:
            return isinstance(event, events.RunStopped)
        may_fail = self._started.settings.variant and isinstance(self._state.instructions[0], Submit)
        return bool(may_fail) and event == events.RunStopped("aborted")

    def _audit_answer(self, instruction: Instruction, event: events.Event) -> None:
        match instruction, event:
            case Submit(), events.Transacted():
                is_due = (event.round, event.transaction) == (instruction.round, instruction.transaction)
                require(is_due, "the transaction is not the one that was due")
                self._audit_receipt(event)
            case Admit(), events.Admitted():
                require(event.agent == instruction.agent, "another account was due")
                self._ledger.adopt(event.agent, event.standing)
            case Reach(), events.BlockReached():
                self._follow_chain(event.height)
                require(event.height == self._ledger.advance(instruction.height), "the block height is wrong")
            case OfferTask(), events.TaskOffered():
                require(OfferTask(event.round, event.seats, event.shadows) == instruction, "the seats are wrong")
                listing = self._state.listings[event.round - 1]
                tests = {listing.tests, len(event.puzzle.test_inputs), len(event.answer_commitments)}
                require(event.task_id == listing.task_id and len(tests) == 1, "the task is not the one listed")
                require(0 <= (event.work or 0) <= self._state.settings.work, "the round is over the run's budget")
            case Sell(), events.WorkSold():
                require(event == instruction.step, "the sales are not those that the offers give")
            case Note(due), events.Born():
                require(replace(event, key=b"") == due, "the birth is not the one that the balances give")
            case Note(due), events.Died() | events.Charged():
                require(event == due, "the charges or deaths are not those that the balances give")
            case OpenAnswers(), events.AnswersOpened():
                tests = {self._state.listings[instruction.round - 1].tests, len(event.answers), len(event.salts)}
                require(event.round == instruction.round and len(tests) == 1, "the answers are another round's")
            case Release(), events.RoundReleased():
                require(event.round == instruction.round, "another round was due")
            case _:
                raise RefusalError(f"an event that answers {type(instruction).__name__} was due")

    def _follow_chain(self, height: int) -> None:
        """A chain's clock runs by itself. Receipts of calls that overlap need not come in its order."""
        if self._started.settings.overlaps:
            self._ledger.height = height
        elif self._started.settings.chain:
            self._ledger.advance(height)

    def _audit_receipt(self, event: events.Transacted) -> None:
        told = event.receipt
        if told.void:
            require(event.transaction.endorsement and told.refusal and not told.outcome, "it cannot be void")
            return
        self._follow_chain(told.height)
        receipt, told = self._ledger.execute(event.transaction), Receipt(told.height, told.outcome, told.refusal)
        require(not receipt.refusal or receipt == told, f"the market refuses this: {receipt.refusal}")
        require(receipt == told, "the payments or other results differ from what the rules give")
        self.checked.commitments += isinstance(event.transaction.call, (RevealBid, Settle))
        if isinstance(receipt.outcome, LotEnded):
            self.checked.payments += len(receipt.outcome.payments)

    def _audit_input(self, event: events.Event) -> None:
        state = self._state
        match event:
            case events.Departed():
                require(state.membership.may_depart(event.agent), "the agent was not present")
            case events.DeadlineMissed():
                require(event == state.deadline, "no such deadline was running")
            case events.TaskArrived() if state.settings.outer:
                pass
            case events.EarningsShared() if event.round in self._unshared:
                due = shares(self._unshared.pop(event.round), event.answers, event.earned)
                require(event.shares == due, "the shares differ from what the rule gives")
                self.checked.payments += len(due)
            case events.RunStopped():
                require(not state.status, "the run had already stopped")
                require((event.status == "complete") == state.finished, f"the run was not {event.status}")
            case events.RunClosed():
                require(state.status, "the run had not stopped")
            case events.RunResumed():
                require(state.status not in (None, "complete"), "the run had not stopped short")
            case _:
                raise RefusalError("nothing called for this event")
