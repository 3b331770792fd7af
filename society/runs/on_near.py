"""Putting a run on NEAR: what is checked and stated before it starts, and the ledger that it then uses."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from broker.events import Admitted, Event, OnChain, Transacted
from broker.journal.replay import Replay
from broker.journal.store import BadEventError, chained_rows
from broker.machine.local_ledger import local_ledger
from broker.server.liveness import MIN_REVEAL_SECONDS
from chain.ledger import ChainError
from chain.market import CHAIN_MAX_SEATS, MAX_PERIOD_BLOCKS
from chain.near.audit import Audit
from chain.near.contract import Contract
from chain.near.costs import Budget, in_near
from chain.near.ledger import NearLedger
from chain.near.operator import Operator
from chain.near.outbox import Outbox
from chain.near.rpc import Rpc
from chain.near.timing import BLOCKS_TO_RUN, Timing, about
from chain.near.transactions import name_problem
from chain.near.transport import THROTTLE_SECONDS, Reminder
from chain.near.wallet import Wallet
from dsl.inputs import InputError
from protocols.outcomes import RefusalError
from society.near.connect import deployed, rpc_for, with_node, with_operator
from society.near.credentials import read_key
from society.near.settings import Near
from society.runs.plan import Plan

# So many rounds can wait for missing reveals without narrowing the window. Each ties up a storage deposit.
_SPARE_ROUNDS = 4


def on_near(plan: Plan, near: Near) -> Plan:
    """It only reads the chain. The plan's notes then say what the run may spend, and how long it should take."""
    agents, settings = plan.roster.agents, plan.settings
    seats = len(agents) + settings.wait_for
    if seats > CHAIN_MAX_SEATS:
        raise InputError(f"a run on NEAR has at most {CHAIN_MAX_SEATS} agents, not {seats}")
    for agent in agents:
        if not agent.shadow and (problem := name_problem(agent.name, near.market)):
            raise InputError(f"agent {agent.name}: {problem}")
    # That setting is for the local ledger's clock. On a chain, rounds overlap in their own way.
    on_market = structs.replace(settings, market=near.market, max_seats=seats, closes_ahead=False)
    plan = replace(plan, near=near, settings=on_market)

    async def checked(operator: Operator, chain_id: str) -> Plan:
        market = await deployed(operator.contract)
        if market.rules != settings.rules:
            raise InputError(f"{near.market} has the rules {market.rules}; run with --rules {market.rules}")
        if market.lots:
            advice = "resume their run, or end them with society chain withdraw --end-lots"
            raise InputError(f"{near.market} has open lots; {advice}")
        rpc, window = operator.rpc, settings.window
        rate = rpc.requests_a_second / THROTTLE_SECONDS
        timing = Timing(await rpc.block_seconds(), rate, seats, window, _most_lots(plan, window))
        period = min(MAX_PERIOD_BLOCKS, timing.period_blocks(max(settings.deadline_seconds, MIN_REVEAL_SECONDS)))
        chain = OnChain(chain_id, market.next_lot, period, await rpc.gas_price(), True, _SPARE_ROUNDS)
        budget, funds = _budget(plan, chain), await operator.balance(near.account)
        cost = (
            f"On {chain_id}, this run may spend {in_near(budget.gas)} of {near.account} on gas, and put up "
            f"{in_near(budget.held)} in bounties, stakes and deposits, which society chain withdraw brings back"
        )
        if funds < budget.gas + budget.held:
            raise InputError(f"{cost}. It has only {in_near(funds)}")
        duration = (
            f"A block takes {timing.block_seconds:.2f} s, so the run should take "
            f"{about(timing.run_seconds(len(plan.tasks.tasks), budget.lots))}, or longer if its agents are slow"
        )
        on_chain = structs.replace(plan.settings, chain=chain)
        return replace(plan, settings=on_chain, notes=(*plan.notes, cost, duration))

    return with_operator(near, checked)


def check_same_chain(plan: Plan) -> None:
    """Before a run resumes."""
    assert plan.near and plan.settings.chain
    expected = plan.settings.chain.chain_id

    async def check(operator: Operator, chain_id: str) -> None:
        _require_chain(chain_id, expected)
        await deployed(operator.contract)

    with_operator(plan.near, check)


def near_ledger(plan: Plan, state_dir: Path, past: Iterable[Event]) -> NearLedger:
    near, chain = plan.near, plan.settings.chain
    assert near and chain
    replica = local_ledger(plan.settings)
    for event in past:
        if isinstance(event, Admitted):
            replica.adopt(event.agent, event.standing)
        elif isinstance(event, Transacted):
            replica.follow(event.transaction, event.receipt)
    rpc, key = rpc_for(near.network, near.allow_mainnet), read_key(near, chain.chain_id)
    wallet = Wallet(rpc, near.account, key, Outbox(state_dir), final=not chain.overlaps)
    return NearLedger(Operator(wallet, near.market), _budget(plan, chain), replica)


def verify_on_chain(recorded: Replay, network: str, allow_mainnet: bool) -> int:
    """Returns the number of transactions checked, or raises `BadEventError` for the first that differs."""
    settings = recorded.started().settings
    if not (chain := settings.chain):
        raise InputError(f"{recorded.journal}: this run was on the local ledger")
    made = [
        (row.seq, each) for row in chained_rows(recorded.journal) if isinstance(each := row.event(), Transacted)
    ]

    async def require_kept(rpc: Rpc, height: int) -> Rpc:
        if not (node := await rpc.keeping(height)):
            advice = 'A sandbox needs "archive": true in its config.json, and the devnet --archive'
            raise ChainError(f"the node has pruned block {height:,}, so give an archival one. {advice}")
        return node

    async def check(rpc: Rpc, chain_id: str) -> int:
        _require_chain(chain_id, chain.chain_id)
        await rpc.block_seconds()
        node = await require_kept(rpc, made[0][1].receipt.height - BLOCKS_TO_RUN) if made else rpc
        Reminder().tell(f"Asking the chain about {len(made):,} calls", 2 * len(made) / node.requests_a_second)
        audit = Audit(Contract(node, settings.market), chain.overlaps)
        for seq, event in made:
            try:
                await audit.check(event.transaction, event.receipt)
            except RefusalError as difference:
                # It may have been pruned just now.
                await require_kept(node, event.receipt.height - BLOCKS_TO_RUN)
                raise BadEventError(seq, str(difference)) from None
        return len(audit.hashes)

    return with_node(network, allow_mainnet, check)


def _require_chain(chain_id: str, expected: str) -> None:
    if chain_id != expected:
        raise InputError(f"the run was on {expected}, and this node is on {chain_id}")


def _most_lots(plan: Plan, tasks: int) -> int:
    return sum(sorted(len(task.answers) for task in plan.tasks.tasks)[-tasks:])


def _budget(plan: Plan, chain: OnChain) -> Budget:
    settings = plan.settings
    # If settling is refused as too late, a window of new tasks is posted before the old lots have timed out.
    open_lots = _most_lots(plan, settings.window * (1 + chain.overlaps) + chain.spare_rounds)
    lots = _most_lots(plan, len(plan.tasks.tasks))
    return Budget(lots, open_lots, settings.max_seats, settings.bounty, settings.stake_limit, chain.gas_price)
