"""Reading a signed transaction, by nearcore's layout and without py-near, which wrote it."""

from io import BytesIO

from base58 import b58encode


class Reader(BytesIO):
    def number(self, size):
        return int.from_bytes(self.read(size), "little")

    def blob(self):
        return self.read(self.number(4))

    def text(self):
        return self.blob().decode()

    def key(self):
        assert self.number(1) == 0, "only ed25519"
        return "ed25519:" + b58encode(self.read(32)).decode()

    def several(self, read):
        return [read() for _ in range(self.number(4))]

    def permission(self):
        if self.number(1) == 1:
            return "FullAccess"
        allowance = self.number(16) if self.number(1) else None
        return {
            "FunctionCall": {
                "allowance": allowance,
                "receiver_id": self.text(),
                "method_names": self.several(self.text),
            }
        }

    def action(self):
        match self.number(1):
            case 0:
                return "CreateAccount", {}
            case 1:
                return "DeployContract", {"code": self.blob()}
            case 2:
                call = {"method_name": self.text(), "args": self.blob()}
                return "FunctionCall", call | {"gas": self.number(8), "deposit": self.number(16)}
            case 3:
                return "Transfer", {"deposit": self.number(16)}
            case 5:
                return "AddKey", {
                    "public_key": self.key(),
                    "nonce": self.number(8),
                    "permission": self.permission(),
                }
            case 6:
                return "DeleteKey", {"public_key": self.key()}
            case 7:
                return "DeleteAccount", {"beneficiary_id": self.text()}
        raise ValueError("an action that this node does not run")


def read_transaction(signed):
    """Its fields, the bytes whose hash is signed, and the signature."""
    reader = Reader(signed)
    fields = {
        "signer_id": reader.text(),
        "public_key": reader.key(),
        "nonce": reader.number(8),
        "receiver_id": reader.text(),
        "block_hash": b58encode(reader.read(32)).decode(),
        "actions": reader.several(reader.action),
    }
    body = signed[: reader.tell()]
    assert reader.number(1) == 0
    return fields, body, reader.read()
