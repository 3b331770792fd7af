"""How a run's budget is divided: by fixed shares, or by an auction. docs/auction.md explains the numbers."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args

from msgspec import UNSET, UnsetType, structs

from agents.offers.network_file import read_networks
from agents.offers.slices import OPENING_WORK
from agents.spec import NAMED_OFFERS, AgentSpec
from broker.events import AuctionTerms
from dsl.inputs import InputError, brief
from protocols.values import UNIT_BPS
from society.runs.roster import MAX_RESERVE, MIN_RESERVE, Allocation, Roster

# With one sale a step, each slice is priced on all that is known. With more, a round takes fewer steps, and so
# fewer commits of the journal.
_LEAST_SALES_A_STEP, _AGENTS_A_SALE = 2, 4
# The part of a member's fixed share that higher offers cannot take. More guards better against a false offer, and
# leaves less to follow the true ones. Guessed.
_PROTECTED_BPS = 5000


def allocated(
    roster: Roster, allocation: str | None, reserve: float | None, offers: str | Path | None, folder: Path = Path()
) -> Roster:
    """With the choices that are given in place of its own. The path of `offers` starts from `folder`."""
    if allocation not in (None, *get_args(Allocation)):
        raise InputError(f"the allocation is auction or shares, not {brief(allocation)}")
    roster = replace(roster, allocation=allocation or roster.allocation)
    if roster.allocation != "auction" and (reserve, offers) != (None, None):
        raise InputError("reserve and offers go only with the allocation auction")
    if reserve is not None:
        if not MIN_RESERVE <= reserve <= MAX_RESERVE:
            raise InputError(f"the reserve is a percentage from {MIN_RESERVE} to {MAX_RESERVE:,}, not {reserve}")
        roster = replace(roster, reserve=reserve)
    if offers is not None:
        named = str(offers)
        if offers not in NAMED_OFFERS:
            read_networks(folder / offers)
            named = os.path.relpath((folder / offers).resolve(), roster.folder.resolve())
        agents = tuple(structs.replace(each, offers=named) if each.upbringing else each for each in roster.agents)
        roster = replace(roster, agents=agents)
    check_offers(roster.agents, roster.folder)
    return roster


def check_offers(agents: Iterable[AgentSpec], folder: Path) -> None:
    """So that a bad file is refused before any agent starts."""
    for file in sorted({agent.offers for agent in agents} - {"", *NAMED_OFFERS}):
        read_networks(folder / file)


def auction_terms(roster: Roster) -> AuctionTerms | UnsetType:
    if roster.allocation != "auction":
        return UNSET
    ranked = [agent for agent in roster.agents if not agent.shadow]
    return AuctionTerms(
        reserve_bps=roster.reserve_bps,
        opening_work=OPENING_WORK,
        sales_a_step=max(_LEAST_SALES_A_STEP, len(ranked) // _AGENTS_A_SALE),
        protected_bps=_PROTECTED_BPS,
        shares_bps={agent.name: roster.budget_bps(agent) for agent in ranked},
        trusted=tuple(agent.name for agent in ranked if agent.upbringing),
    )


def under_terms(roster: Roster, terms: AuctionTerms | UnsetType) -> Roster:
    """A stored roster, with the choices that its run's settings record."""
    return replace(roster, allocation="auction", reserve=100 * terms.reserve_bps / UNIT_BPS) if terms else roster
