"""A ledger on NEAR with one lot, and the test playing the broker and the agent."""

from chain.ledger import Transaction
from chain.local import LocalLedger
from chain.market import Market
from chain.near.costs import Budget
from chain.near.ledger import NearLedger
from chain.near.transactions import account_of, endorse, market_action
from chain.rules import RULES
from protocols import calls
from protocols.commitments import answer_commitment
from protocols.signing import Key
from protocols.values import Amount
from tests.chain.auction import RIGHT, SALT

KEY = Key(bytes([7] * 32))
BOUNTY = Amount(10**6)


def ledger_of(operator, replica=None):
    replica = replica or LocalLedger(Market(operator.contract.id, RULES["evidence"]))
    return NearLedger(operator, Budget(3, 3, 1, BOUNTY, BOUNTY, 10**8), replica)


def posting(lot):
    return calls.PostTask(lot, BOUNTY, SALT, answer_commitment(RIGHT, SALT), ("a",), 10**6, 10**5, 10**5)


async def with_open_lot(operator, replica=None):
    await (ledger := ledger_of(operator, replica)).open()
    for name, key in (("broker", b""), ("a", KEY.public)):
        await ledger.admit(name, key)
        await ledger.submit(Transaction(name, 1, calls.Deposit(Amount(3 * BOUNTY))))
    assert (await ledger.submit(Transaction("broker", 2, posting(0)))).outcome
    return ledger


async def endorsed(ledger, market, nonce, call):
    endorsement = endorse(KEY, account_of("a", market), market, [market_action(call)], await ledger.anchor("a"))
    return Transaction("a", nonce, call, endorsement)
