"""What a market's operator does. Each step first looks at what is there, so any of it may be done again."""

import asyncio
import hashlib
from dataclasses import dataclass

from base58 import b58encode
from py_near import transactions as actions

from chain.ledger import ChainError
from chain.market import MAX_BOUNTY
from chain.near.contract import WASM, AccountView, Contract, LotView
from chain.near.costs import BYTE_COST, RESERVE, SETTING_UP, Needs, in_near
from chain.near.rpc import Execution, RejectedError, key_text
from chain.near.transactions import AGENT_METHODS, TGAS, Action, account_of, function_call, market_action
from chain.near.wallet import Wallet
from protocols import calls
from protocols.values import BROKER_NAME, Amount

NO_CODE = "1" * 32
# Deploying is charged by the byte, and bought at the higher price.
_DEPLOYING = 100 * TGAS * 10**9
_LEFT_FOR_A_TRANSFER = 200 * BYTE_COST
_BARE = Needs()


@dataclass(frozen=True)
class Grant:
    """An agent's key, which can only bid, reveal and subcontract, with so much for gas."""

    key: bytes
    allowance: int


def code_hash() -> str:
    return b58encode(hashlib.sha256(WASM.read_bytes()).digest()).decode()


def deployment_cost() -> int:
    return WASM.stat().st_size * BYTE_COST + _DEPLOYING + RESERVE


class Operator:
    def __init__(self, wallet: Wallet, contract_id: str) -> None:
        self.wallet = wallet
        self.rpc = wallet.rpc
        self.contract = Contract(wallet.rpc, contract_id)
        self._creating = asyncio.Lock()
        self._surplus = 0

    async def deploy(self, rules: str) -> None:
        """The code and its first state go in one transaction, so there is never one without the other."""
        contract = self.contract.id
        if not await self.rpc.account(contract):
            await self._create(self.wallet.account, contract)
        await self._top_up(contract, deployment_cost())
        code = actions.create_deploy_contract_action(WASM.read_bytes())
        await self.wallet.perform(contract, contract, code, function_call("new", {"rules": rules}))

    async def provision(self, name: str, needs: Needs = _BARE, grant: Grant | None = None) -> AccountView:
        """A registered sub-account with what it needs. What its market balance lacks is left for it to deposit."""
        account, known = account_of(name, self.contract.id), await self.contract.account(name)
        if not (found := await self.rpc.account(account)):
            await self._pay_for_creating()
            await self._create(self.contract.id, account, *([self._add_key(grant)] if grant else []))
        lacking = max(0, needs.storage - (known.storage.total if known else 0))
        steps = [function_call("storage_deposit", {}, lacking, 10 * TGAS)] if lacking else []
        if name != BROKER_NAME and not (known and known.agent):
            # The market outlives any one run's bounty, and an agent can stake only what it is given.
            steps.append(market_action(calls.RegisterAgent(Amount(MAX_BOUNTY))))
        wanted = needs.reserve + needs.gas + lacking + max(0, needs.balance - (known.balance if known else 0))
        await self._transfer(account, wanted - (int(found["amount"]) if found else 0))
        if grant and found:
            await self.grant_key(name, grant)
        if steps:
            await self.wallet.perform(account, self.contract.id, *steps)
            known = await self.contract.account(name)
        if not known:
            raise ChainError(f"the node does not yet show {account} on the market")
        return known

    async def grant_key(self, name: str, grant: Grant) -> None:
        """The keys of earlier runs go."""
        account = account_of(name, self.contract.id)
        keys = await self.rpc.keys(account)
        if key_text(grant.key) not in keys:
            earlier = [text for text, permission in keys.items() if permission != "FullAccess"]
            deletions = map(actions.create_delete_access_key_action, earlier)
            await self.wallet.perform(account, account, *deletions, self._add_key(grant))

    async def end_lots(self) -> None:
        """Without the answers, a lot with bids can only time out."""
        for lot in await self.contract.lots():
            if not lot.bids:
                await self._call(lot.requester, market_action(calls.Cancel(lot.terms.lot)))
            elif lot.closed_at is None:
                await self._call(lot.requester, market_action(calls.CloseBids(lot.terms.lot)))
        for lot in sorted(await self.contract.lots(), key=_settle_deadline):
            why = f"when lot {lot.terms.lot} can time out. After Ctrl-C, the same command goes on"
            await self.rpc.reach(_settle_deadline(lot) + 1, why)
            await self._call(lot.requester, market_action(calls.Timeout(lot.terms.lot)))

    async def withdraw(self, held: AccountView) -> int:
        """Sends the payer all that one of the market's own accounts has, in the market and outside it."""
        account = account_of(held.name, self.contract.id)
        before = await self.balance(account)
        if held.balance:
            await self._call(held.name, market_action(calls.Withdraw(held.balance)))
        if held.storage.available:
            await self._call(held.name, function_call("storage_withdraw", {}, 1))
        if (spare := await self.balance(account) - _LEFT_FOR_A_TRANSFER) > 0:
            await self.wallet.perform(account, self.wallet.account, actions.create_transfer_action(spare))
        return max(0, held.balance + held.storage.available + before - _LEFT_FOR_A_TRANSFER)

    async def withdraw_treasury(self) -> int:
        if treasury := (await self.contract.market()).treasury:
            await self._keep_solvent()
            call = function_call("withdraw_treasury", {"receiver": self.wallet.account})
            await self.wallet.perform(self.contract.id, self.contract.id, call)
        return treasury

    async def balance(self, account: str) -> int:
        return int(found["amount"]) if (found := await self.rpc.account(account)) else 0

    async def _call(self, name: str, action: Action) -> Execution:
        await self._top_up(account := account_of(name, self.contract.id), RESERVE)
        return await self.wallet.perform(account, self.contract.id, action)

    async def _create(self, parent: str, account: str, *more: Action) -> None:
        key = actions.create_full_access_key_action(self.wallet.key.public)
        await self.wallet.perform(parent, account, actions.create_create_account_action(), key, *more)

    def _add_key(self, grant: Grant) -> Action:
        return actions.create_function_call_access_key_action(
            grant.key, grant.allowance, self.contract.id, [*AGENT_METHODS]
        )

    async def _pay_for_creating(self) -> None:
        """The market's account signs for a new sub-account. Its surplus is looked at only when it may be spent."""
        async with self._creating:
            if self._surplus < SETTING_UP:
                self._surplus = await self._keep_solvent()
            self._surplus -= SETTING_UP

    async def _keep_solvent(self) -> int:
        """So that the gas of the contract's own account never comes out of what it holds for others.

        Returns what it has beyond that.
        """
        market, accounts = await self.contract.market(), await self.contract.accounts()
        owed = market.deposited - market.withdrawn + sum(account.storage.total for account in accounts)
        # The balance comes last, or a deposit meanwhile would be paid for twice. It may then seem a large surplus.
        surplus = await self.balance(self.contract.id) - owed - WASM.stat().st_size * BYTE_COST
        await self._transfer(self.contract.id, RESERVE - surplus)
        return min(max(surplus, RESERVE), RESERVE + _DEPLOYING)

    async def _top_up(self, account: str, wanted: int) -> None:
        await self._transfer(account, wanted - await self.balance(account))

    async def _transfer(self, account: str, lacking: int) -> None:
        if lacking > 0:
            try:
                await self.wallet.perform(self.wallet.account, account, actions.create_transfer_action(lacking))
            except RejectedError as rejection:
                if "Balance" not in str(rejection.reason):
                    raise
                raise ChainError(
                    f"{self.wallet.account} lacks the {in_near(lacking)} that {account} needs"
                ) from None


def _settle_deadline(lot: LotView) -> int:
    return (lot.closed_at or 0) + lot.terms.reveal_blocks + lot.terms.settle_blocks
