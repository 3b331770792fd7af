"""A one-shard NEAR in memory. It checks and runs transactions as nearcore does, but for gas, which is flat."""

import hashlib
from base64 import b64encode
from dataclasses import dataclass, field, replace

from base58 import b58decode, b58encode

from protocols.signing import is_signed
from tests.near.borsh import read_transaction
from tests.near.vm import Call, compiled, storage_bytes

GAS_PRICE = 10**8
PURCHASE_PRICE = 10**9
ACTION_GAS = 10**12
CALL_GAS = 2 * 10**12
BYTE_COST = 10**19
FREE_BYTES = 770
VALID_BLOCKS = 86_400
NONCES_A_BLOCK = 10**6


class InvalidTx(Exception):
    pass


class ActionError(Exception):
    pass


def digest(data):
    return b58encode(hashlib.sha256(data).digest()).decode()


@dataclass
class Account:
    amount: int = 0
    keys: dict = field(default_factory=dict)
    code: bytes = b""
    storage: dict = field(default_factory=dict)

    @property
    def usage(self):
        return 100 + 150 * len(self.keys) + len(self.code) + storage_bytes(self.storage)

    def shortfall(self, spending=0):
        return 0 if self.usage <= FREE_BYTES else max(0, self.usage * BYTE_COST - self.amount + spending)


class Runtime:
    """`step` is how far each block's height is above the last."""

    def __init__(self, account, key, amount):
        self.accounts = {account: Account(amount, {key: {"nonce": 0, "permission": "FullAccess"}})}
        self.blocks, self.outcomes, self.height, self.burnt = {}, {}, 0, 0
        self.step = lambda: 1
        self.advance(10)

    def advance(self, blocks=0):
        self.height += blocks or self.step()
        self.head = digest(b"block %d" % self.height)
        self.blocks[self.head] = self.height

    def submit(self, signed):
        transaction, body, signature = read_transaction(signed)
        name = digest(body)
        if not is_signed(b58decode(transaction["public_key"][8:]), b58decode(name), signature):
            raise InvalidTx("InvalidSignature")
        if self.height - self.blocks.get(transaction["block_hash"], -VALID_BLOCKS) > VALID_BLOCKS:
            raise InvalidTx("Expired")
        if name not in self.outcomes:
            self.outcomes[name] = self._run(name, transaction, self._charge(transaction))
        return self.outcomes[name]

    def _charge(self, transaction):
        """Returns what was paid for gas."""
        signer_id, public_key, nonce = transaction["signer_id"], transaction["public_key"], transaction["nonce"]
        who, actions = {"account_id": signer_id, "public_key": public_key}, transaction["actions"]
        if not (signer := self.accounts.get(signer_id)):
            raise InvalidTx({"SignerDoesNotExist": {"signer_id": signer_id}})
        if not (key := signer.keys.get(public_key)):
            raise InvalidTx({"InvalidAccessKeyError": {"AccessKeyNotFound": who}})
        if nonce <= key["nonce"]:
            raise InvalidTx({"InvalidNonce": {"tx_nonce": nonce, "ak_nonce": key["nonce"]}})
        if nonce >= (bound := (self.height + 1) * NONCES_A_BLOCK):
            raise InvalidTx({"NonceTooLarge": {"tx_nonce": nonce, "upper_bound": bound}})
        gas = sum(ACTION_GAS + fields.get("gas", 0) for _, fields in actions) * PURCHASE_PRICE
        cost = gas + _deposits(actions)
        if cost > signer.amount:
            raise InvalidTx(
                {"NotEnoughBalance": {"signer_id": signer_id, "balance": str(signer.amount), "cost": str(cost)}}
            )
        if lacking := signer.shortfall(cost):
            raise InvalidTx({"LackBalanceForState": {"signer_id": signer_id, "amount": str(lacking)}})
        if key["permission"] != "FullAccess":
            allowed = key["permission"]["FunctionCall"]
            if problem := _forbidden(allowed, transaction, cost, who):
                raise InvalidTx({"InvalidAccessKeyError": problem})
        key["nonce"] = nonce
        signer.amount -= cost
        return gas

    def _run(self, name, transaction, prepaid):
        signer_id, actions = transaction["signer_id"], transaction["actions"]
        permission = self.accounts[signer_id].keys[transaction["public_key"]]["permission"]
        self.advance()
        converted, receipts = self._outcome(name, signer_id, {"SuccessReceiptId": name}, [], 0), []
        self._deliver(signer_id, transaction["receiver_id"], actions, (), receipts)
        burnt = sum(int(receipt["outcome"]["tokens_burnt"]) for receipt in receipts)
        self.burnt += burnt
        self._refund(signer_id, prepaid - burnt)
        if permission != "FullAccess" and permission["FunctionCall"]["allowance"] is not None:
            permission["FunctionCall"]["allowance"] -= burnt
        self.advance()
        shown = transaction | {"hash": name, "actions": list(map(_action_view, actions))}
        return {
            "final_execution_status": "FINAL",
            "status": receipts[0]["outcome"]["status"],
            "transaction": shown,
            "transaction_outcome": converted,
            "receipts_outcome": receipts,
        }

    def _refund(self, account_id, amount):
        if not (account := self.accounts.get(account_id)):
            self.burnt += amount
            return
        account.amount += amount

    def _deliver(self, sender, receiver, actions, results, receipts):
        """One receipt, in a block of its own, and then those that it makes. Returns whether it succeeded."""
        self.advance()
        before, logs, promises, value = self.accounts.get(receiver), [], [], b""
        if before:
            self.accounts[receiver] = replace(before, keys=dict(before.keys), storage=dict(before.storage))
        actor = receiver if actions[0][0] == "CreateAccount" else sender
        try:
            for index, (kind, fields) in enumerate(actions):  # noqa: B007
                if kind == "FunctionCall":
                    result = self._call(sender, receiver, fields, results, logs)
                    value, promises = result.value, promises + result.promises
                else:
                    self._act(sender, actor, receiver, kind, fields)
            if receiver in self.accounts and (lacking := self.accounts[receiver].shortfall()):
                raise ActionError({"LackBalanceForState": {"account_id": receiver, "amount": str(lacking)}})
            status = {"SuccessValue": b64encode(value).decode()}
        except ActionError as error:
            status, promises = {"Failure": {"ActionError": {"index": index, "kind": error.args[0]}}}, []
            self.accounts.pop(receiver, None)
            self.accounts |= {receiver: before} if before else {}
            self._refund(sender, _deposits(actions))
        gas = sum(CALL_GAS if kind == "FunctionCall" else ACTION_GAS for kind, _ in actions)
        receipts.append(self._outcome(digest(self.head.encode()), receiver, status, logs, gas))
        successes = []
        for promise in promises:
            awaited = () if promise.after is None else (successes[promise.after],)
            successes.append(self._deliver(receiver, promise.receiver, promise.actions, awaited, receipts))
        return "Failure" not in status

    def _call(self, sender, receiver, fields, results, logs):
        account = self._existing(receiver)
        if not account.code:
            raise ActionError(
                {"FunctionCallError": {"CompilationError": {"CodeDoesNotExist": {"account_id": receiver}}}}
            )
        call = Call(
            receiver, sender, fields["method_name"], fields["args"], self.height, fields["deposit"], results=results
        )
        result = compiled(account.code).run(call, account.storage)
        logs += result.logs
        account.amount += fields["deposit"] - sum(_deposits(promise.actions) for promise in result.promises)
        if failure := result.failure or (account.amount < 0 and "Exceeded the account balance."):
            raise ActionError({"FunctionCallError": {"ExecutionError": failure}})
        return result

    def _act(self, sender, actor, receiver, kind, fields):
        if kind == "CreateAccount":
            if receiver in self.accounts:
                raise ActionError({"AccountAlreadyExists": {"account_id": receiver}})
            if receiver.partition(".")[2] != sender:
                raise ActionError({"CreateAccountNotAllowed": {"account_id": receiver, "predecessor_id": sender}})
            self.accounts[receiver] = Account()
            return
        account, key = self._existing(receiver), fields.get("public_key")
        if kind != "Transfer" and actor != receiver:
            raise ActionError({"ActorNoPermission": {"account_id": receiver, "actor_id": actor}})
        if kind in ("AddKey", "DeleteKey") and (key in account.keys) == (kind == "AddKey"):
            problem = "AddKeyAlreadyExists" if kind == "AddKey" else "DeleteKeyDoesNotExist"
            raise ActionError({problem: {"account_id": receiver, "public_key": key}})
        match kind:
            case "Transfer":
                account.amount += fields["deposit"]
            case "DeployContract":
                account.code = fields["code"]
            case "AddKey":
                account.keys[key] = {
                    "nonce": (self.height - 1) * NONCES_A_BLOCK,
                    "permission": fields["permission"],
                }
            case "DeleteKey":
                del account.keys[key]
            case "DeleteAccount":
                self._refund(fields["beneficiary_id"], self.accounts.pop(receiver).amount)

    def _existing(self, account_id):
        if account_id not in self.accounts:
            raise ActionError({"AccountDoesNotExist": {"account_id": account_id}})
        return self.accounts[account_id]

    def _outcome(self, name, executor, status, logs, gas):
        outcome = {"executor_id": executor, "status": status, "logs": logs, "gas_burnt": gas}
        return {"id": name, "block_hash": self.head, "outcome": outcome | {"tokens_burnt": str(gas * GAS_PRICE)}}


def _deposits(actions):
    return sum(fields.get("deposit", 0) for _, fields in actions)


def _forbidden(allowed, transaction, cost, who):
    [(kind, call), *others] = transaction["actions"]
    if allowed["allowance"] is not None and allowed["allowance"] < cost:
        return {"NotEnoughAllowance": who | {"allowance": str(allowed["allowance"]), "cost": str(cost)}}
    if others or kind != "FunctionCall":
        return "RequiresFullAccess"
    if call["deposit"]:
        return "DepositWithFunctionCall"
    if transaction["receiver_id"] != allowed["receiver_id"]:
        return {
            "ReceiverMismatch": {"tx_receiver": transaction["receiver_id"], "ak_receiver": allowed["receiver_id"]}
        }
    if allowed["method_names"] and call["method_name"] not in allowed["method_names"]:
        return {"MethodNameMismatch": {"method_name": call["method_name"]}}
    return None


def _action_view(action):
    kind, fields = action
    shown = {key: b64encode(value).decode() if isinstance(value, bytes) else value for key, value in fields.items()}
    return {kind: shown | ({"deposit": str(fields["deposit"])} if "deposit" in fields else {})} if fields else kind
