"""The terms of a run in which agents pay their way. docs/economy.md explains the numbers."""

from msgspec import UNSET, UnsetType

from broker.events import EconomyTerms, Settings
from chain.market import DEFAULT_MAX_SEATS
from dsl.inputs import InputError
from dsl.task import TaskSet
from protocols.values import UNIT_BPS, Amount
from society.runs.options import RunOptions
from society.runs.roster import Roster

# More places leave room for rarer specialists, and each takes a process. Guessed.
DEFAULT_POPULATION = 16
# What an agent starts with, beyond its stakes for a window of rounds. More keeps a useful agent through bad luck,
# and a useless one for longer. With 2, one that earns nothing lasts about a hundred rounds at the usual numbers.
_BOUNTIES_AN_ENDOWMENT = 2
# For rules that have no bonus.
_USUAL_BONUS_BPS = 5000


def check_economy(options: RunOptions) -> None:
    if not options.economy:
        if options.population is not None:
            raise InputError("population goes only with economy")
    elif options.blind:
        raise InputError("a blind run pays nobody, so it cannot have an economy")
    elif options.chain:
        raise InputError("an economy runs only on the local ledger")
    elif options.allocation not in (None, "auction"):
        raise InputError("an economy sells its work in the auction; for fixed shares there, give the offers none")


def economy_terms(
    options: RunOptions, settings: Settings, roster: Roster, tasks: TaskSet
) -> EconomyTerms | UnsetType:
    if not options.economy:
        return UNSET
    if any(task.held_out for task in tasks.tasks):
        raise InputError("balances would tell how held-out tasks went, so an economy takes none")
    if all(answer is None for task in tasks.tasks for answer in task.answers):
        raise InputError("the tasks have no test outputs, so in an economy nobody could earn")
    ranked = [agent for agent in roster.agents if not agent.shadow]
    least, population = max(1, len(ranked)), options.population
    if population is not None and not least <= population <= DEFAULT_MAX_SEATS:
        raise InputError(f"this society's population is from {least} to {DEFAULT_MAX_SEATS}, not {population}")
    bonus_bps = settings.rules_parameters.get("bonus_bps", _USUAL_BONUS_BPS)
    return EconomyTerms(
        population=population or max(least, DEFAULT_POPULATION),
        endowment=Amount(_BOUNTIES_AN_ENDOWMENT * settings.bounty + settings.window * settings.stake_limit),
        task_value=Amount(settings.bounty * bonus_bps // UNIT_BPS),
        balances={agent.name: Amount(agent.balance) for agent in ranked if agent.balance is not None},
        shares={agent.name: roster.share_of(agent) for agent in ranked},
    )
