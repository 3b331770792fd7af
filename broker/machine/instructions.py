"""What the state machine asks of its shell. The shell answers each, in order, with the event named.

In a run that overlaps its calls, a `LedgerCall` is answered whenever it ends. Only one caller's are in order.
"""

from dataclasses import dataclass

from broker.events import Born, Charged, Died, WorkSold
from chain.ledger import Transaction


@dataclass(frozen=True)
class Admit:
    """`Admitted`"""

    agent: str
    key: bytes = b""


@dataclass(frozen=True)
class OfferTask:
    """`TaskOffered`"""

    round: int
    seats: tuple[str, ...]
    shadows: tuple[str, ...]


@dataclass(frozen=True)
class Sell:
    """`WorkSold`. The state machine has decided it, and the shell only records it."""

    step: WorkSold


@dataclass(frozen=True)
class Note:
    """This event, which the economy has decided. The shell adds only a child's key."""

    event: Born | Died | Charged


@dataclass(frozen=True)
class Submit:
    """`Transacted`"""

    round: int
    transaction: Transaction


@dataclass(frozen=True)
class Reach:
    """`BlockReached`"""

    height: int


LedgerCall = Admit | Submit | Reach


@dataclass(frozen=True)
class Release:
    """`RoundReleased`"""

    round: int


@dataclass(frozen=True)
class OpenAnswers:
    """`AnswersOpened`"""

    round: int


Instruction = Admit | OfferTask | Sell | Note | Submit | Reach | OpenAnswers | Release
