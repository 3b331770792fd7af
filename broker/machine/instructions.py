"""What the state machine asks of its shell. The shell answers each, in order, with the event named."""

from dataclasses import dataclass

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
class Submit:
    """`Transacted`"""

    round: int
    transaction: Transaction


@dataclass(frozen=True)
class Reach:
    """`BlockReached`"""

    height: int


@dataclass(frozen=True)
class OpenAnswers:
    """`AnswersOpened`"""

    round: int


Instruction = Admit | OfferTask | Submit | Reach | OpenAnswers
