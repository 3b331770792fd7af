"""Putting a run on NEAR: what is checked and stated before it starts, and the ledger that it then uses."""

import math
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from broker.events import OnChain, Transacted
from broker.journal.replay import Replay
from broker.journal.store import BadEventError, chained_rows
from broker.server.liveness import MIN_REVEAL_SECONDS
from chain.market import CHAIN_MAX_SEATS, MAX_PERIOD_BLOCKS
from chain.near.audit import audit
from chain.near.contract import Contract
from chain.near.costs import Budget, in_near
from chain.near.ledger import NearLedger
from chain.near.operator import Operator
from chain.near.rpc import Rpc
from chain.near.transactions import name_problem
from chain.near.wallet import Wallet
from dsl.inputs import InputError
from protocols.outcomes import RefusalError
from society.near.connect import deployed, read_key, with_node, with_operator
from society.near.settings import Near, rpc_address
from society.runs.plan import Plan

# Under the 0.6 s that NEAR's blocks take, so that a period in blocks lasts long enough.
_BLOCK_SECONDS = 0.5
# From signing to finality, with some to spare.
_BLOCKS_A_TRANSACTION = 8
_CALLS_A_SEAT = 3


def on_near(plan: Plan, near: Near) -> Plan:
    """It only reads the chain. The plan's notes then say what the run may spend."""
    agents, settings = plan.roster.agents, plan.settings
    seats = len(agents) + settings.wait_for
    if seats > CHAIN_MAX_SEATS:
        raise InputError(f"a run on NEAR has at most {CHAIN_MAX_SEATS} agents, not {seats}")
    for agent in agents:
        if not agent.shadow and (problem := name_problem(agent.name, near.market)):
            raise InputError(f"agent {agent.name}: {problem}")
    # A chain's time for reveals runs by itself, so only one round at a time may be in it.
    on_market = structs.replace(settings, market=near.market, max_seats=seats, closes_ahead=False)
    plan = replace(plan, near=near, settings=on_market)

    async def checked(operator: Operator, chain_id: str) -> Plan:
        market = await deployed(operator.contract)
        if market.rules != settings.rules:
            raise InputError(f"{near.market} has the rules {market.rules}; run with --rules {market.rules}")
        if market.lots:
            advice = "resume their run, or end them with society chain withdraw --end-lots"
            raise InputError(f"{near.market} has open lots; {advice}")
        budget, funds = _budget(plan, await operator.rpc.gas_price()), await operator.balance(near.account)
        note = (
            f"On {chain_id}, this run may spend {in_near(budget.gas)} of {near.account} on gas, and put up "
            f"{in_near(budget.held)} in bounties, stakes and deposits, which society chain withdraw brings back"
        )
        if funds < budget.gas + budget.held:
            raise InputError(f"{note}. It has only {in_near(funds)}")
        transactions = budget.open_lots * _CALLS_A_SEAT * (seats + 1)
        waiting = math.ceil(max(settings.deadline_seconds, MIN_REVEAL_SECONDS) / _BLOCK_SECONDS)
        period = min(MAX_PERIOD_BLOCKS, waiting + transactions * _BLOCKS_A_TRANSACTION)
        on_chain = structs.replace(
            plan.settings, chain=OnChain(chain_id, market.next_lot, period, budget.gas_price)
        )
        return replace(plan, settings=on_chain, notes=(*plan.notes, note))

    return with_operator(near, checked)


def check_same_chain(plan: Plan) -> None:
    """Before a run resumes."""
    assert plan.near and plan.settings.chain
    expected = plan.settings.chain.chain_id

    async def check(operator: Operator, chain_id: str) -> None:
        _require_chain(chain_id, expected)
        await deployed(operator.contract)

    with_operator(plan.near, check)


def near_ledger(plan: Plan, state_dir: Path) -> NearLedger:
    near, chain = plan.near, plan.settings.chain
    assert near and chain
    rpc = Rpc(rpc_address(near.network, near.allow_mainnet))
    wallet = Wallet(rpc, near.account, read_key(near, chain.chain_id), state_dir / "pending")
    return NearLedger(Operator(wallet, near.market), _budget(plan, chain.gas_price))


def verify_on_chain(recorded: Replay, network: str, allow_mainnet: bool) -> int:
    """Returns the number of transactions checked, or raises `BadEventError` for the first that differs."""
    settings = recorded.started().settings
    if not (chain := settings.chain):
        raise InputError(f"{recorded.journal}: this run was on the local ledger")

    async def check(rpc: Rpc, chain_id: str) -> int:
        _require_chain(chain_id, chain.chain_id)
        hashes = set[str]()
        for row in chained_rows(recorded.journal):
            if isinstance(event := row.event(), Transacted):
                if event.receipt.hash in hashes:
                    raise BadEventError(row.seq, "an earlier event has the same transaction")
                hashes.add(event.receipt.hash)
                try:
                    await audit(Contract(rpc, settings.market), event.transaction, event.receipt)
                except RefusalError as difference:
                    raise BadEventError(row.seq, str(difference)) from None
        return len(hashes)

    return with_node(network, allow_mainnet, check)


def _require_chain(chain_id: str, expected: str) -> None:
    if chain_id != expected:
        raise InputError(f"the run was on {expected}, and this node is on {chain_id}")


def _budget(plan: Plan, gas_price: int) -> Budget:
    settings, lots = plan.settings, sorted(len(task.answers) for task in plan.tasks.tasks)
    stake = settings.stake_limit
    return Budget(sum(lots), sum(lots[-settings.window :]), settings.max_seats, settings.bounty, stake, gas_price)
