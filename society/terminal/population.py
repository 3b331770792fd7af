"""A society that has evolved, and each birth and death on the way."""

import json
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType

from broker.reports.records import RoundRecord
from broker.reports.summary import Summary
from society.population.member import Member
from society.terminal.text import counted, percent, plain, table

_CHANGING_KEYS = ("vocabulary", "without", "boldness", "growth")


def turnover_lines(record: RoundRecord) -> Iterator[str]:
    yield from (f"round {record.number}: {died.agent} died" for died in record.deaths)
    yield from (f"round {record.number}: {born.parent} had a child, {born.agent}" for born in record.births)


def population_table(members: Sequence[Member], summary: Summary) -> RenderableType:
    agents = table("agent", "parent", ">balance", ">rep.", "what can change")
    for member in members:
        agent = member.agent
        standing = ("", "shadow") if agent.shadow else (f"{agent.balance or 0:,}", str(agent.reputation))
        agents.add_row(agent.name, plain(member.parent), *standing, plain(_traits(member)))
    lived = f"{counted(len(members), 'agent')} alive after {counted(summary.tasks, 'round')}"
    return Group(agents, "", f"{lived}; pass@2 {percent(summary.pass_at_2)} on the tasks that they evolved on")


def _traits(member: Member) -> str:
    upbringing = member.upbringing or {}
    traits = member.agent.args or {key: upbringing[key] for key in _CHANGING_KEYS if upbringing.get(key)}
    return "; ".join(f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in traits.items())
