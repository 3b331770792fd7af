"""A run's local ledger, which is made again from its events when the run resumes or is checked."""

from broker import events
from chain.local import LocalLedger
from chain.market import Market
from chain.rules import RULES
from chain.rules.base import Rules
from protocols.values import BROKER_NAME


def local_ledger(settings: events.Settings, rules: Rules | None = None) -> LocalLedger:
    """Only a run under released rules may leave `rules` out."""
    first_lot = settings.chain.first_lot if settings.chain else 0
    rules = rules or RULES[settings.rules]
    market = Market(
        settings.market,
        rules,
        settings.max_seats,
        next_lot=first_lot,
        records_ranks=settings.has_rule_file,
        operator=None if settings.chain else BROKER_NAME,
    )
    return LocalLedger(market)


def repeat_on(ledger: LocalLedger, event: events.Event) -> None:
    """A local ledger lasts only in the journal."""
    if isinstance(event, events.Transacted):
        ledger.execute(event.transaction)
    elif isinstance(event, events.BlockReached):
        ledger.advance(event.height)
