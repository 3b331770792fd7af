"""How much each sender may ask for. It is counted before any signature is checked."""

from collections.abc import Hashable
from dataclasses import dataclass, field

# Several times what an honest agent sends, against what a flood can cost the broker. Not measured.
REQUESTS_A_SECOND = 100
REQUESTS_AN_ANNOUNCEMENT = 4
REQUESTS_AT_ONCE = 500
BYTES_A_REQUEST = 1 << 14
_SENDERS_REMEMBERED = 4096


@dataclass
class Allowance:
    """Every sender is granted the same, and can save up to `most`. One in debt is refused."""

    most: float = REQUESTS_AT_ONCE
    _granted: float = 0.0
    # What would have had to be granted for each sender's savings to be full.
    _spent: dict[Hashable, float] = field(default_factory=dict)

    def grant(self, amount: float) -> None:
        self._granted += amount
        if len(self._spent) > _SENDERS_REMEMBERED:
            self._spent = {sender: spent for sender, spent in self._spent.items() if spent > self._granted}

    def take(self, sender: Hashable, amount: float = 1) -> bool:
        spent = max(self._spent.get(sender, 0.0), self._granted)
        if is_allowed := spent - self._granted < self.most:
            self._spent[sender] = spent + amount
        return is_allowed


def weight(frame: bytes | memoryview) -> int:
    return 1 + len(frame) // BYTES_A_REQUEST
