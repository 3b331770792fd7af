"""One task in flight: who has committed to what, and who has revealed."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from broker.events import Settings, TaskOffered
from chain.market import check_reveal
from chain.outcomes import require
from chain.rules import RULES
from protocols.grids import PackedGrid
from protocols.messages import Commit, Reveal
from protocols.values import UNIT_BPS


class Stage(Enum):
    POSTING = auto()
    BIDDING = auto()
    CLOSING = auto()
    REVEALING = auto()
    SETTLING = auto()


@dataclass
class Round:
    offer: TaskOffered
    lots: tuple[int, ...]
    stage: Stage = Stage.POSTING
    expired: bool = False
    reputations: dict[str, int] = field(default_factory=dict)
    commits: dict[str, Commit] = field(default_factory=dict)
    reveals: dict[str, Reveal] = field(default_factory=dict)
    unrevealed_stakes: int = 0
    answers: tuple[PackedGrid | None, ...] = ()
    earnings: Counter[str] = field(default_factory=Counter)

    def awaited(self) -> list[str]:
        """Those whose message for this stage has not come."""
        if self.stage is Stage.REVEALING:
            return [name for name, commit in self.commits.items() if commit.bids and name not in self.reveals]
        return [name for name in (*self.offer.seats, *self.offer.shadows) if name not in self.commits]

    def check_commit(self, agent: str, commit: Commit) -> bool:
        """False for a repeat of the one already accepted."""
        if earlier := self.commits.get(agent):
            require((earlier.bids, earlier.hires) == (commit.bids, commit.hires), "the agent has already bid")
            return False
        require(agent in (*self.offer.seats, *self.offer.shadows), "the agent has no seat in this round")
        require(self.stage is Stage.BIDDING, "late: bids are closed")
        for lots in ([bid.lot for bid in commit.bids], [hire.lot for hire in commit.hires]):
            require(len(lots) == len(set(lots) & set(self.lots)), "name only this round's lots, each once")
        for hire in commit.hires:
            seated = agent in self.offer.seats and hire.helper in self.offer.seats
            require(seated and hire.helper != agent, "a hire is between two agents with seats")
            require(1 <= hire.share_bps <= UNIT_BPS // 2, "a helper's share is at most half, and not nothing")
        return True

    def check_reveal(self, agent: str, reveal: Reveal, settings: Settings) -> bool:
        """False for a repeat. A shadow's bids never reach the ledger, so this is their only check."""
        if earlier := self.reveals.get(agent):
            require(earlier == reveal, "the agent has already revealed")
            return False
        require(self.stage is Stage.REVEALING, "it is not the time for this round's reveals")
        require(agent in self.awaited(), "the agent has no bid in this round")
        commitments = {bid.lot: bid.commitment for bid in self.commits[agent].bids}
        for call in (opening.call for opening in reveal.openings):
            require(call.lot in commitments, "reveal only lots that were bid on, each once")
            rules = RULES[settings.rules]
            check_reveal(settings.market, rules, settings.bounty, agent, call, commitments.pop(call.lot))
        return True
