"""NEAR's accounts, and what transactions and receipts do to them. It is as in nearcore, but for gas, which is flat.

A transaction is charged and becomes a receipt. A receipt's actions all take effect or none does, and it makes more
receipts: the contract's promises, and refunds. Accounts are never changed in place, so a copy of `accounts` is a
snapshot.
"""

from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from base58 import b58decode

from chain.devnet import vm
from chain.devnet.borsh import AccessKey, Action, Transaction
from protocols.signing import is_signed

GAS_PRICE = 10**8
# The sender of refunds.
SYSTEM = "system"
_PURCHASE_PRICE = 10**9
_MAX_GAS = 1000 * 10**12
_ACTION_GAS = 10**12
_CALL_GAS = 2 * 10**12
_BYTE_COST = 10**19
_FREE_BYTES = 770
_NONCES_A_BLOCK = 10**6


class InvalidTxError(Exception):
    """Its argument is nearcore's, as JSON."""


class _ActionError(Exception):
    pass


@dataclass(frozen=True)
class Account:
    amount: int = 0
    keys: dict[str, AccessKey] = field(default_factory=dict)
    code: bytes = b""
    storage: vm.Storage = field(default_factory=dict)

    @property
    def usage(self) -> int:
        return 100 + 150 * len(self.keys) + len(self.code) + vm.storage_bytes(self.storage)

    def shortfall(self, spending: int = 0) -> int:
        return 0 if self.usage <= _FREE_BYTES else max(0, self.usage * _BYTE_COST - self.amount + spending)


@dataclass(frozen=True)
class Receipt:
    """`prepaid` bought its gas, with `key`. Its `callbacks` run after it, and are given its result."""

    sender: str
    receiver: str
    actions: tuple[Action, ...]
    prepaid: int = 0
    key: str = ""
    results: tuple[bool, ...] = ()
    callbacks: tuple["Receipt", ...] = ()


@dataclass(frozen=True)
class Outcome:
    status: dict[str, Any]
    logs: list[str]
    gas: int
    receipts: list[Receipt]


class Runtime:
    def __init__(self, accounts: dict[str, Account]) -> None:
        self.accounts = accounts
        self.burnt = 0

    def check(self, transaction: Transaction, height: int) -> None:
        """Raises `InvalidTxError` unless it could be in a block of this height, its age apart."""
        signer_id, nonce, cost = transaction.signer_id, transaction.nonce, _cost(transaction)
        who = {"account_id": signer_id, "public_key": transaction.public_key}
        if (gas := _attached_gas(transaction.actions)) > _MAX_GAS:
            exceeded = {"TotalPrepaidGasExceeded": {"total_prepaid_gas": gas, "limit": _MAX_GAS}}
            raise InvalidTxError({"ActionsValidation": exceeded})
        if not is_signed(b58decode(transaction.public_key[8:]), b58decode(transaction.hash), transaction.signature):
            raise InvalidTxError("InvalidSignature")
        if not (signer := self.accounts.get(signer_id)):
            raise InvalidTxError({"SignerDoesNotExist": {"signer_id": signer_id}})
        if not (key := signer.keys.get(transaction.public_key)):
            raise InvalidTxError({"InvalidAccessKeyError": {"AccessKeyNotFound": who}})
        if nonce <= key.nonce:
            raise InvalidTxError({"InvalidNonce": {"tx_nonce": nonce, "ak_nonce": key.nonce}})
        if nonce >= (bound := height * _NONCES_A_BLOCK):
            raise InvalidTxError({"NonceTooLarge": {"tx_nonce": nonce, "upper_bound": bound}})
        if cost > signer.amount:
            funds = {"signer_id": signer_id, "balance": str(signer.amount), "cost": str(cost)}
            raise InvalidTxError({"NotEnoughBalance": funds})
        if lacking := signer.shortfall(cost):
            raise InvalidTxError({"LackBalanceForState": {"signer_id": signer_id, "amount": str(lacking)}})
        if key.receiver_id is not None and (problem := _forbidden(key, transaction, who)):
            raise InvalidTxError({"InvalidAccessKeyError": problem})

    def convert(self, transaction: Transaction) -> Receipt:
        """It must have passed `check`."""
        signer_id, public_key, cost = transaction.signer_id, transaction.public_key, _cost(transaction)
        self._credit(signer_id, -cost, public_key)
        signer = self.accounts[signer_id]
        key = replace(signer.keys[public_key], nonce=transaction.nonce)
        self.accounts[signer_id] = replace(signer, keys=signer.keys | {public_key: key})
        prepaid = cost - _deposits(transaction.actions)
        return Receipt(signer_id, transaction.receiver_id, transaction.actions, prepaid, public_key)

    def execute(self, receipt: Receipt, height: int) -> Outcome:
        sender, receiver = receipt.sender, receipt.receiver
        if sender == SYSTEM:
            self._credit(receiver, _deposits(receipt.actions), receipt.key)
            return Outcome({"SuccessValue": ""}, [], 0, [])
        before, logs, made, value, index = self.accounts.get(receiver), list[str](), list[Receipt](), b"", None
        try:
            for index, (kind, fields) in enumerate(receipt.actions):  # noqa: B007
                if kind == "FunctionCall":
                    result = self._call(receipt, fields, height, logs)
                    value, made = result.value, made + _receipts(receiver, result.promises, None)
                else:
                    value, made = b"", made + self._act(receipt, kind, fields, height)
            if receiver in self.accounts and (lacking := self.accounts[receiver].shortfall()):
                raise _ActionError({"LackBalanceForState": {"account_id": receiver, "amount": str(lacking)}})
            status: dict[str, Any] = {"SuccessValue": b64encode(value).decode()}
        except _ActionError as error:
            status = {"Failure": {"ActionError": {"index": index, "kind": error.args[0]}}}
            self.accounts.pop(receiver, None)
            self.accounts |= {receiver: before} if before else {}
            made = _refund(sender, _deposits(receipt.actions))
        gas = sum(_CALL_GAS if kind == "FunctionCall" else _ACTION_GAS for kind, _ in receipt.actions)
        # Only a transaction's first receipt is charged.
        gas = min(gas, receipt.prepaid // GAS_PRICE)
        self.burnt += gas * GAS_PRICE
        made += [replace(each, results=("Failure" not in status,)) for each in receipt.callbacks]
        return Outcome(status, logs, gas, made + _refund(sender, receipt.prepaid - gas * GAS_PRICE, receipt.key))

    def _credit(self, account_id: str, amount: int, public_key: str) -> None:
        """The allowance of the key that pays for gas follows the balance."""
        if not (account := self.accounts.get(account_id)):
            self.burnt += amount
            return
        keys = account.keys
        if (key := keys.get(public_key)) and key.allowance is not None:
            keys = keys | {public_key: replace(key, allowance=key.allowance + amount)}
        self.accounts[account_id] = replace(account, amount=account.amount + amount, keys=keys)

    def _call(self, receipt: Receipt, fields: dict[str, Any], height: int, logs: list[str]) -> vm.Result:
        receiver, account = receipt.receiver, self._existing(receipt.receiver)
        if not account.code:
            missing = {"CompilationError": {"CodeDoesNotExist": {"account_id": receiver}}}
            raise _ActionError({"FunctionCallError": missing})
        method, deposit, storage = fields["method_name"], fields["deposit"], dict(account.storage)
        call = vm.Call(receiver, receipt.sender, method, fields["args"], height, deposit, results=receipt.results)
        result = vm.run(account.code, call, storage)
        logs += result.logs
        amount = account.amount + deposit - sum(_deposits(promise.actions) for promise in result.promises)
        if failure := result.failure or (amount < 0 and "Exceeded the account balance."):
            raise _ActionError({"FunctionCallError": {"ExecutionError": failure}})
        self.accounts[receiver] = replace(account, amount=amount, storage=storage)
        return result

    def _act(self, receipt: Receipt, kind: str, fields: dict[str, Any], height: int) -> list[Receipt]:
        sender, receiver = receipt.sender, receipt.receiver
        if kind == "CreateAccount":
            if receiver in self.accounts:
                raise _ActionError({"AccountAlreadyExists": {"account_id": receiver}})
            if receiver.partition(".")[2] != sender:
                raise _ActionError({"CreateAccountNotAllowed": {"account_id": receiver, "predecessor_id": sender}})
            self.accounts[receiver] = Account()
            return []
        account, key = self._existing(receiver), fields.get("public_key", "")
        if kind != "Transfer" and sender != receiver and receipt.actions[0][0] != "CreateAccount":
            raise _ActionError({"ActorNoPermission": {"account_id": receiver, "actor_id": sender}})
        if kind in ("AddKey", "DeleteKey") and (key in account.keys) == (kind == "AddKey"):
            problem = "AddKeyAlreadyExists" if kind == "AddKey" else "DeleteKeyDoesNotExist"
            raise _ActionError({problem: {"account_id": receiver, "public_key": key}})
        match kind:
            case "Transfer":
                account = replace(account, amount=account.amount + fields["deposit"])
            case "DeployContract":
                account = replace(account, code=fields["code"])
            case "AddKey":
                added = replace(fields["access_key"], nonce=(height - 1) * _NONCES_A_BLOCK)
                account = replace(account, keys=account.keys | {key: added})
            case "DeleteKey":
                account = replace(account, keys={text: each for text, each in account.keys.items() if text != key})
            case "DeleteAccount":
                return _refund(fields["beneficiary_id"], self.accounts.pop(receiver).amount)
        self.accounts[receiver] = account
        return []

    def _existing(self, account_id: str) -> Account:
        if account_id not in self.accounts:
            raise _ActionError({"AccountDoesNotExist": {"account_id": account_id}})
        return self.accounts[account_id]


def _deposits(actions: Iterable[Action]) -> int:
    return sum(fields.get("deposit", 0) for _, fields in actions)


def _attached_gas(actions: Iterable[Action]) -> int:
    return sum(fields.get("gas", 0) for _, fields in actions)


def _cost(transaction: Transaction) -> int:
    actions = transaction.actions
    return (_ACTION_GAS * len(actions) + _attached_gas(actions)) * _PURCHASE_PRICE + _deposits(actions)


def _refund(receiver: str, amount: int, key: str = "") -> list[Receipt]:
    return [Receipt(SYSTEM, receiver, (("Transfer", {"deposit": amount}),), key=key)] if amount else []


def _receipts(sender: str, promises: list[vm.Promise], after: int | None) -> list[Receipt]:
    return [
        Receipt(sender, each.receiver, tuple(each.actions), callbacks=tuple(_receipts(sender, promises, place)))
        for place, each in enumerate(promises)
        if each.after == after
    ]


def _forbidden(key: AccessKey, transaction: Transaction, who: dict[str, str]) -> object:
    if key.allowance is not None and key.allowance < (cost := _cost(transaction)):
        return {"NotEnoughAllowance": who | {"allowance": str(key.allowance), "cost": str(cost)}}
    if [kind for kind, _ in transaction.actions] != ["FunctionCall"]:
        return "RequiresFullAccess"
    [(_, call)] = transaction.actions
    if call["deposit"]:
        return "DepositWithFunctionCall"
    if transaction.receiver_id != key.receiver_id:
        return {"ReceiverMismatch": {"tx_receiver": transaction.receiver_id, "ak_receiver": key.receiver_id}}
    if key.method_names and call["method_name"] not in key.method_names:
        return {"MethodNameMismatch": {"method_name": call["method_name"]}}
    return None
