"""One agent of a society that lasts."""

from agents.spec import AgentSpec
from agents.upbringing import PlainUpbringing
from protocols.values import Record


class Member(Record, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`agent` is as a roster's table. If that names an upbringing or a mind, `upbringing` has all of its keys."""

    agent: AgentSpec
    upbringing: PlainUpbringing | None = None
    parent: str = ""
