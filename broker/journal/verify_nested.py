"""Checking the journals of the societies that were agents of a run, and that they shared what the run paid them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from broker.events import EarningsShared
from broker.journal.replay import Replay
from broker.journal.store import BadEventError, UnfinishedError, chained_rows
from protocols.run_folder import RunFolder


def verify_nested(outer: Replay) -> Iterator[Path]:
    """Yields each inner run's folder once it is checked. Raises `BadEventError`, which names it."""
    for folder in sorted(RunFolder(outer.journal.parent).societies.glob("*/")):
        name, _, launch = folder.name.rpartition("+")
        # One that was killed and started again never closed its journal, or even began one.
        was_killed = launch.isdecimal() and folder.with_name(f"{name}+{int(launch) + 1}").is_dir()
        if was_killed and not RunFolder(folder).submission.exists():
            continue
        try:
            with suppress(UnfinishedError) if was_killed else nullcontext():
                (inner := Replay.of(folder)).verify()
            with suppress(UnfinishedError):
                _check_earnings(outer, inner)
        except BadEventError as error:
            raise BadEventError(error.seq, f"{error.cause} (in {folder})") from None
        yield folder
        yield from verify_nested(inner)


def _check_earnings(outer: Replay, inner: Replay) -> None:
    settings, paid = inner.started().settings, Counter[int]()
    if settings.outer != outer.started().run:
        raise BadEventError(1, "it was not an agent of this run")
    for record in outer.rounds(unseal=True):
        payments = (payment for lot in record.lots if lot.ended for payment in lot.ended.payments)
        paid[record.number] = sum(payment.amount for payment in payments if payment.agent == settings.outer_name)
    for row in chained_rows(inner.journal):
        if isinstance(event := row.event(), EarningsShared) and event.earned != paid.pop(event.outer_round, None):
            raise BadEventError(row.seq, f"the outer run paid another amount in its round {event.outer_round}")
