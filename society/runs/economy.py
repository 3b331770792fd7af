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
# In bounties, beyond an agent's stakes for a window of rounds. More keeps a useful agent through bad luck, and a
# useless one for longer. Guessed.
DEFAULT_ENDOWMENT = 2.0
MIN_ENDOWMENT, MAX_ENDOWMENT = 0.01, 100
# For rules that have no bonus.
_USUAL_BONUS_BPS = 5000


def check_economy(options: RunOptions) -> None:
    if not options.economy:
        if (options.population, options.endowment) != (None, None):
            raise InputError("population and endowment go only with economy")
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
    population = options.population
    if population is not None and not 1 <= population <= DEFAULT_MAX_SEATS:
        raise InputError(f"the population is from 1 to {DEFAULT_MAX_SEATS}, not {population}")
    bounties = DEFAULT_ENDOWMENT if options.endowment is None else options.endowment
    if not MIN_ENDOWMENT <= bounties <= MAX_ENDOWMENT:
        raise InputError(f"the endowment is from {MIN_ENDOWMENT} to {MAX_ENDOWMENT} bounties, not {bounties}")
    spare = settings.bounty * round(bounties * UNIT_BPS) // UNIT_BPS
    bonus_bps = settings.rules_parameters.get("bonus_bps", _USUAL_BONUS_BPS)
    return EconomyTerms(
        population=population or max(len(ranked), DEFAULT_POPULATION),
        endowment=Amount(spare + settings.window * settings.stake_limit),
        task_value=Amount(settings.bounty * bonus_bps // UNIT_BPS),
        balances={agent.name: Amount(agent.balance) for agent in ranked if agent.balance is not None},
        shares={agent.name: roster.share_of(agent) for agent in ranked},
    )
