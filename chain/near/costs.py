"""The most that a run can need of each account."""

from dataclasses import dataclass

from chain.near.transactions import AGENT_METHODS, CALL_GAS, ENDING_GAS, TGAS
from protocols.values import BROKER_NAME

NEAR = 10**24
BYTE_COST = 10**19
# What a transaction costs beside the gas that it attaches.
FEES_GAS = 3 * TGAS
# The most that one transaction of the broker's has: three settlements, and the tasks that follow them.
BATCH_GAS = 3 * (ENDING_GAS + CALL_GAS + 2 * FEES_GAS)
_PURCHASE_PRICE = 10**9
# Gas is bought at ten times its lowest price, and the difference comes back. So an account needs this to spare.
RESERVE = (ENDING_GAS + FEES_GAS) * _PURCHASE_PRICE + 500 * BYTE_COST
# Making an account, giving it keys and funds, and registering it.
SETTING_UP = NEAR // 50
# As in chain/contract/src/storage.rs.
ACCOUNT_BYTES = 300
_BID_AND_HIRE_BYTES = 2180
_LOT_BYTES = 350
_SEAT_BYTES = 150


@dataclass(frozen=True)
class Needs:
    """Gas is gone once it is burnt. The rest can be withdrawn. `reserve` buys gas until its refund comes."""

    gas: int = 0
    storage: int = ACCOUNT_BYTES * BYTE_COST
    balance: int = 0
    reserve: int = RESERVE


@dataclass(frozen=True)
class Budget:
    """`open_lots` is the most that are open at once."""

    lots: int
    open_lots: int
    seats: int
    bounty: int
    stake: int
    gas_price: int

    def needs(self, name: str) -> Needs:
        if name == BROKER_NAME:
            gases, held, each = [CALL_GAS, CALL_GAS, ENDING_GAS], _LOT_BYTES + _SEAT_BYTES * self.seats, self.bounty
        else:
            gases, held, each = [CALL_GAS] * len(AGENT_METHODS), _BID_AND_HIRE_BYTES, self.stake
        gas = self.lots * sum(gas + FEES_GAS for gas in gases) * self.gas_price
        # A transaction is sent before the last one's refund has come. An agent's two fit in the usual reserve.
        reserve = 2 * BATCH_GAS * _PURCHASE_PRICE if name == BROKER_NAME else RESERVE
        return Needs(gas, (ACCOUNT_BYTES + held * self.open_lots) * BYTE_COST, each * self.lots, reserve)

    @property
    def gas(self) -> int:
        return sum(needs.gas + SETTING_UP for needs in self._everyone())

    @property
    def held(self) -> int:
        return sum(needs.storage + needs.balance + needs.reserve for needs in self._everyone())

    def _everyone(self) -> list[Needs]:
        return [self.needs(BROKER_NAME), *[self.needs("")] * self.seats]


def in_near(yocto: int) -> str:
    """Amounts that would round to nothing stay in yocto."""
    return f"{yocto / NEAR:,.4f} NEAR" if abs(yocto) >= NEAR // 10**4 or not yocto else f"{yocto:,} yocto"
