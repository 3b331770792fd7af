"""The local ledger: the market in memory, on a logical clock. The journal is what makes it last."""

from chain.ledger import Ledger, Receipt, Standing, Transaction
from chain.market import Agent, Market
from protocols.outcomes import RefusalError, require


class LocalLedger(Ledger):
    def __init__(self, market: Market) -> None:
        self.market = market
        self.height = 0
        self._nonces: dict[str, int] = {}

    async def submit(self, transaction: Transaction) -> Receipt:
        return self.execute(transaction)

    async def reach(self, height: int) -> int:
        return self.advance(height)

    def execute(self, transaction: Transaction) -> Receipt:
        caller = transaction.caller
        try:
            require(transaction.nonce > self._nonces.get(caller, 0), "the nonce is used up")
            self._nonces[caller] = transaction.nonce
            return Receipt(self.height, self.market.apply(caller, transaction.call, self.height))
        except RefusalError as refusal:
            return Receipt(self.height, refusal=str(refusal))

    def adopt(self, name: str, standing: Standing) -> None:
        """Begins where an account stood on a chain, in order to check what followed."""
        self.market.agents[name] = Agent(standing.reputation, standing.max_stake)
        self.market.balances[name] = standing.balance
        self.advance(standing.height)

    def follow(self, transaction: Transaction, receipt: Receipt) -> None:
        """Repeats what a chain has done."""
        if not receipt.void:
            self.height = receipt.height
            self.execute(transaction)

    def advance(self, height: int) -> int:
        self.height = max(self.height, height)
        return self.height
