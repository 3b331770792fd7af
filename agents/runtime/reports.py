"""What an agent process tells the process that started it: one JSON line each, on standard output."""

from collections.abc import Callable

from protocols.values import Variant


class Progress(Variant, frozen=True):
    doing: str
    done: int
    total: int


class Waiting(Variant, frozen=True):
    """Ready, but the run has not started."""


class Joined(Variant, frozen=True):
    pass


class Played(Variant, frozen=True):
    """Not sent for held-out rounds, nor by a member."""

    round: int
    bids: int
    earned: int


class Trouble(Variant, frozen=True):
    round: int
    cause: str


class Unrevealed(Variant, frozen=True):
    """It was stopped with sealed bids in these rounds."""

    rounds: tuple[int, ...]


class Printed(Variant, frozen=True):
    """A line that an outside solver wrote to standard error."""

    line: str


class PluginFault(Variant, frozen=True):
    """A plug-in's operation or fact failed on some grid, and the agent goes on. It tells nothing of that grid."""

    message: str


class Failed(Variant, frozen=True):
    cause: str
    bad_input: bool = False
    # Starting it again would not help.
    is_final: bool = False


Report = Progress | Waiting | Joined | Played | Trouble | Unrevealed | Printed | PluginFault | Failed
Reporter = Callable[[Report], None]


def how_it_ended(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
