"""The ledger of a run on NEAR.

Each caller's calls wait in a queue, and the queues move at once. An agent's key may make only one call in a
transaction. The broker's calls that wait together go as one transaction, which keeps their order and saves blocks.
"""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import accumulate, takewhile

from msgspec.structs import replace

from chain.ledger import ChainError, Ledger, Receipt, Standing, Transaction
from chain.local import LocalLedger
from chain.near.contract import receipt_of
from chain.near.costs import BATCH_GAS, FEES_GAS, RESERVE, Budget
from chain.near.operator import Grant, Operator
from chain.near.outbox import Sending
from chain.near.rpc import Block, RejectedError, key_text
from chain.near.timing import BLOCKS_TO_RUN
from chain.near.transactions import Signed, account_of, call_gas, market_action
from chain.near.transport import WAITS
from chain.near.wallet import ANCHOR_BLOCKS, PrunedError
from protocols.messages import Anchor
from protocols.values import BROKER_NAME, Amount, clip


class NearLedger(Ledger):
    """An agent's bids, reveals and hires come signed with its own key. The operator's key signs the rest.

    `replica` is the market as the run's receipts have left it. It works out the result of a call that was pruned.
    """

    _anchor_block: Block

    def __init__(self, operator: Operator, budget: Budget, replica: LocalLedger) -> None:
        self._operator = operator
        self._wallet = operator.wallet
        self._rpc = operator.rpc
        self._contract = operator.contract
        self._budget = budget
        self._replica = replica
        self._queues: dict[str, list[Transaction]] = defaultdict(list)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._receipts: dict[str, Receipt] = {}
        self._to_go_alone: set[str] = set()
        self._agents_nonces: Counter[str] = Counter()
        self._refreshing: asyncio.Task[None] | None = None

    async def open(self) -> None:
        seconds = await self._rpc.block_seconds()
        await self._wallet.recover()
        self._anchor_block = await self._rpc.final_block(ANCHOR_BLOCKS)
        self._refreshing = asyncio.create_task(self._refresh_anchor(ANCHOR_BLOCKS * seconds))

    async def aclose(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
            await asyncio.wait([self._refreshing])
        await self._rpc.aclose()
        self._wallet.outbox.close()

    async def admit(self, name: str, key: bytes) -> Standing:
        if name == BROKER_NAME:
            WAITS.info("Setting up the run's accounts on the chain")
        needs = self._budget.needs(name)
        grant = Grant(key, needs.gas + RESERVE) if key else None
        account = await self._operator.provision(name, needs, grant)
        record = (account.agent.reputation, account.agent.max_stake) if account.agent else (0, Amount(0))
        self._replica.adopt(name, standing := Standing(self._rpc.height, account.balance, *record))
        return standing

    async def anchor(self, name: str) -> Anchor:
        """It asks the node nothing, so no agent can keep the broker waiting or use up its requests."""
        return Anchor(self._wallet.fresh_nonce(self._agents_nonces[name]), self._anchor_block.hash)

    async def reach(self, height: int) -> int:
        return await self._rpc.reach(height, "when the time for a missing reveal is up. Ctrl-C stops, resumably")

    async def finalise(self) -> None:
        await self._rpc.reach(self._rpc.height, "which makes the run final")

    async def submit(self, transaction: Transaction) -> Receipt:
        caller, label = transaction.caller, _label(transaction)
        if endorsement := transaction.endorsement:
            self._agents_nonces[caller] = max(self._agents_nonces[caller], endorsement.anchor.nonce)
        self._queues[caller].append(transaction)
        # Those that were made with it can then go with it.
        await asyncio.sleep(0)
        async with self._turns[caller]:
            while label not in self._receipts:
                await self._send_next(self._queues[caller])
            return self._receipts.pop(label)

    async def _refresh_anchor(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            # The calls in flight will tell of a node that stays down.
            with suppress(ChainError):
                self._anchor_block = await self._rpc.final_block(ANCHOR_BLOCKS // 2)

    async def _send_next(self, queue: list[Transaction]) -> None:
        batch, labels = self._next_batch(queue)
        try:
            receipts = await self._send(batch, labels)
        except PrunedError as pruned:
            receipts = [self._infer(each, pruned.sending) for each in batch]
        self._receipts.update(zip(map(_label, batch), receipts, strict=False))
        del queue[: len(receipts)]

    def _next_batch(self, queue: list[Transaction]) -> tuple[list[Transaction], tuple[str, ...]]:
        """With the labels of its transaction. After a restart, the first of those may be in the journal already."""
        if sending := self._wallet.outbox.get(_label(queue[0])):
            return [each for each in queue if _label(each) in sending.labels], sending.labels
        together = takewhile(lambda each: not each.endorsement and _label(each) not in self._to_go_alone, queue)
        gases = accumulate(call_gas(each.call) + FEES_GAS for each in together)
        batch = queue[: max(1, sum(gas <= BATCH_GAS for gas in gases))]
        return batch, tuple(map(_label, batch))

    async def _send(self, batch: list[Transaction], labels: tuple[str, ...]) -> list[Receipt]:
        """None, if they must be sent again one by one."""
        market, endorsement = self._contract.id, batch[0].endorsement
        signer, actions = account_of(batch[0].caller, market), [market_action(each.call) for each in batch]
        endorsed = Signed.of(signer, market, actions, endorsement) if endorsement else None
        try:
            execution = await self._wallet.send(signer, market, actions, labels, endorsed)
        except RejectedError as rejection:
            if not endorsed:
                raise
            return [Receipt(self._rpc.height, refusal=clip(str(rejection)), hash=endorsed.hash, void=True)]
        if execution.failure and len(labels) > 1:
            # One refusal has undone them all.
            self._wallet.outbox.remove(labels)
            self._to_go_alone.update(labels)
            return []
        is_resigned = bool(endorsed and execution.transaction["public_key"] != key_text(endorsed.key))
        receipts = [
            replace(receipt_of(execution, labels.index(_label(each))), resigned=is_resigned) for each in batch
        ]
        if receipts[0].void and not endorsed:
            self._wallet.outbox.remove(labels)
            raise ChainError(f"transaction {execution.hash} of {signer} failed: {receipts[0].refusal}")
        for transaction, receipt in zip(batch, receipts, strict=True):
            self._replica.follow(transaction, receipt)
        return receipts

    def _infer(self, transaction: Transaction, sending: Sending) -> Receipt:
        """The contract and the replica have the same rules. Only the fee and the exact height are lost."""
        signed, endorsement = sending.attempts[-1], transaction.endorsement
        self._replica.height = sending.height + BLOCKS_TO_RUN
        return replace(
            self._replica.execute(transaction),
            hash=signed.hash,
            place=sending.labels.index(_label(transaction)),
            resigned=bool(endorsement and signed.key != endorsement.key),
            inferred=True,
        )


def _label(transaction: Transaction) -> str:
    return f"{transaction.caller} {transaction.nonce}"
