"""`society chain`: the operator's commands. py-near is slow to import, so each imports it for itself."""

import asyncio
from typing import TYPE_CHECKING, Annotated, Any

import typer
from msgspec import structs
from typer import Option

from broker.rule_choice import choose_rules
from chain.near.costs import RESERVE, in_near
from chain.near.transactions import account_of, name_problem
from chain.rules import DEFAULT_RULES
from dsl.inputs import InputError, brief
from protocols.codec import to_plain
from protocols.values import BROKER_NAME
from society.commands import chain_devnet, chain_quotes
from society.commands.options import Account, AllowMainnet, ContractId, Credentials, Json, Network
from society.near.settings import Near, check_account, default_market
from society.runs.plan import check_on_contract
from society.runs.roster import load_roster
from society.terminal.chain import market_tables
from society.terminal.text import console, counted, print_json, tell

if TYPE_CHECKING:
    from chain.near.operator import Operator
    from chain.near.rpc import Rpc

app = typer.Typer(help="Set up and look after a market on NEAR.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def deploy(
    network: Network,
    account: Account,
    rules: Annotated[str, Option(metavar="NAME", help="The market's rules, for good.")] = DEFAULT_RULES,
    credentials: Credentials = None,
    contract: ContractId = None,
    allow_mainnet: AllowMainnet = False,
    json: Json = False,
) -> None:
    """Put the contract on a new sub-account."""
    from chain.near.operator import code_hash, deployment_cost
    from society.near.connect import has_code, with_operator

    check_on_contract(chosen := choose_rules(rules))
    rules = chosen.label
    near = Near(network, account, credentials, contract, allow_mainnet)

    async def work(operator: "Operator", chain_id: str) -> None:
        if await has_code(operator.contract):
            raise InputError(f"{near.market} already has a contract, which is never replaced; choose --contract")
        tell(f"On {chain_id}, this takes {in_near(deployment_cost())} of {account}, mostly to hold the code")
        await operator.deploy(rules)

    with_operator(near, work)
    if json:
        print_json({"contract": near.market, "rules": rules, "code_hash": code_hash()})
    else:
        print(f"Deployed {near.market}, with the rules {rules}")


@app.command()
def provision(
    network: Network,
    account: Account,
    society: Annotated[str | None, Option(metavar="NAME|FILE.toml", help="Its agents. By default arc's.")] = None,
    agent: Annotated[list[str] | None, Option(metavar="NAME", help="One agent. Repeatable.")] = None,
    credentials: Credentials = None,
    contract: ContractId = None,
    allow_mainnet: AllowMainnet = False,
    json: Json = False,
) -> None:
    """Make and register the agents' sub-accounts. A run does this itself for any that are missing."""
    from society.near.connect import deployed, with_operator

    near = Near(network, account, credentials, contract, allow_mainnet)
    members = load_roster(society or "arc").agents if society or not agent else ()
    names = list(dict.fromkeys([BROKER_NAME, *(each.name for each in members if not each.shadow), *(agent or ())]))
    for name in names:
        if problem := name_problem(name, near.market):
            raise InputError(f"agent {brief(name)}: {problem}")

    async def work(operator: "Operator", chain_id: str) -> None:
        await deployed(operator.contract)
        tell(f"On {chain_id}, this gives each account about {in_near(RESERVE)} of {account}")
        await asyncio.gather(*map(operator.provision, names))

    with_operator(near, work)
    if json:
        print_json({name: account_of(name, near.market) for name in names})
    else:
        print(*(account_of(name, near.market) for name in names), sep="\n")


@app.command()
def status(
    network: Network,
    account: Annotated[str | None, Option(metavar="ID", help="Whose market. Or give --contract.")] = None,
    contract: ContractId = None,
    allow_mainnet: AllowMainnet = False,
    json: Json = False,
) -> None:
    """Show a market's accounts and open lots. It needs no key."""
    from chain.near.contract import Contract
    from chain.near.operator import code_hash
    from society.near.connect import deployed, with_node

    if not (market_id := contract or (account and default_market(account))):
        raise InputError("give --account or --contract")
    check_account(market_id)

    async def work(rpc: "Rpc", chain_id: str) -> dict[str, Any]:
        block_seconds, market = await rpc.block_seconds(), await deployed(found := Contract(rpc, market_id))
        accounts, lots, code = await found.accounts(), await found.lots(), await rpc.account(market_id)
        return {
            "chain": chain_id,
            "block_seconds": round(block_seconds, 3),
            "contract": market_id,
            "is_shipped_code": bool(code and code["code_hash"] == code_hash()),
            **to_plain(structs.asdict(market) | {"accounts": accounts, "lots": lots}),
            "escrow": str(sum(lot.terms.bounty + lot.stake * lot.bids for lot in lots)),
        }

    shown = with_node(network, allow_mainnet, work)
    if json:
        print_json(shown)
    else:
        console().print(market_tables(shown))


@app.command()
def withdraw(
    network: Network,
    account: Account,
    agent: Annotated[str | None, Option(metavar="NAME", help="Only this agent's.")] = None,
    end_lots: Annotated[bool, Option("--end-lots", help="First end the lots of a run that stopped.")] = False,
    credentials: Credentials = None,
    contract: ContractId = None,
    allow_mainnet: AllowMainnet = False,
    json: Json = False,
) -> None:
    """Bring the money back to the account that paid. That is every balance, and the treasury."""
    from society.near.connect import deployed, with_operator

    near = Near(network, account, credentials, contract, allow_mainnet)

    async def work(operator: "Operator", _: str) -> dict[str, int]:
        if (await deployed(operator.contract)).lots and not end_lots:
            cost = "its unrevealed bids then lose their stakes and some reputation"
            raise InputError(f"{near.market} has open lots. If their run will not resume, give --end-lots; {cost}")
        if agent and (agent.startswith("@") or not await operator.contract.account(agent)):
            raise InputError(f"{near.market} has no sub-account {brief(agent)}")
        await operator.end_lots()
        own = [each for each in await operator.contract.accounts() if not each.name.startswith("@")]
        chosen = {each.name: each for each in own if agent in (None, each.name)}
        tell(f"Withdrawing from {counted(len(chosen), 'account')}")
        amounts = dict(zip(chosen, await asyncio.gather(*map(operator.withdraw, chosen.values())), strict=True))
        return amounts if agent else amounts | {"(treasury)": await operator.withdraw_treasury()}

    amounts = with_operator(near, work)
    if json:
        print_json({name: str(amount) for name, amount in amounts.items()})
    else:
        print(*(f"{name}: {in_near(amount)}" for name, amount in amounts.items()), sep="\n")
        print(f"{in_near(sum(amounts.values()))}, less gas, went to {account}")


app.command()(chain_devnet.devnet)
app.command()(chain_quotes.quote)
app.command()(chain_quotes.address)
