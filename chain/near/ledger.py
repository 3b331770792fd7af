"""The ledger of a run on NEAR."""

from chain.ledger import ChainError, Ledger, Receipt, Standing, Transaction
from chain.near.costs import RESERVE, Budget
from chain.near.operator import Operator
from chain.near.rpc import RejectedError
from chain.near.transactions import Signed, account_of, market_action
from protocols.messages import Anchor, Endorsement
from protocols.values import Amount, clip


class NearLedger(Ledger):
    """An agent's bids, reveals and hires come signed with its own key. The operator's key signs the rest."""

    def __init__(self, operator: Operator, budget: Budget) -> None:
        self._operator = operator
        self._wallet = operator.wallet
        self._contract = operator.contract
        self._budget = budget

    async def open(self) -> None:
        await self._wallet.recover()

    async def aclose(self) -> None:
        await self._wallet.rpc.aclose()

    async def admit(self, name: str, key: bytes) -> Standing:
        needs, known = self._budget.needs(name), await self._contract.account(name)
        deposit = max(0, needs.balance - (known.balance if known else 0))
        account = await self._operator.provision(name, needs.storage, needs.gas + deposit)
        if key:
            await self._operator.grant_key(name, key, needs.gas + RESERVE)
        agent, height = account.agent, (await self._wallet.rpc.head()).height
        return Standing(
            height, account.balance, *((agent.reputation, agent.max_stake) if agent else (0, Amount(0)))
        )

    async def anchor(self, name: str) -> Anchor:
        return await self._wallet.anchor(account_of(name, self._contract.id))

    async def reach(self, height: int) -> int:
        return await self._wallet.rpc.reach(height)

    async def submit(self, transaction: Transaction) -> Receipt:
        signer = account_of(transaction.caller, self._contract.id)
        if transaction.endorsement:
            return await self._relay(signer, transaction, transaction.endorsement)
        label = f"{transaction.caller} {transaction.nonce}"
        execution = await self._wallet.send(signer, self._contract.id, [market_action(transaction.call)], label)
        receipt = await self._contract.receipt(execution)
        if receipt.void:
            self._wallet.forget()
            raise ChainError(f"transaction {receipt.hash} of {signer} failed: {receipt.refusal}")
        return receipt

    async def _relay(self, signer: str, transaction: Transaction, endorsement: Endorsement) -> Receipt:
        """The journal already holds its signature, so after a restart the same bytes go again."""
        signed = Signed.of(signer, self._contract.id, [market_action(transaction.call)], endorsement)
        try:
            execution = await self._wallet.rpc.send(signed)
        except RejectedError as rejection:
            height = (await self._wallet.rpc.head()).height
            return Receipt(height, refusal=clip(str(rejection)), hash=signed.hash, void=True)
        self._wallet.note_nonce(signer, endorsement.anchor.nonce)
        return await self._contract.receipt(execution)
