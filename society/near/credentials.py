"""Key files, as near-cli and a sandbox write them."""

import json
import re
import secrets
from pathlib import Path

from base58 import b58decode, b58encode
from msgspec import Struct

from chain.near.rpc import key_text
from dsl.inputs import InputError, checked, inside, parse_json, read_text
from protocols.signing import Key
from protocols.storage import make_folder, write_atomically
from society.near.settings import Near


class _Credentials(Struct):
    """near-cli writes the first key, and a sandbox's `validator_key.json` the second."""

    private_key: str = ""
    secret_key: str = ""


def read_key(near: Near, chain_id: str) -> Key:
    path = Path(near.credentials or Path.home() / ".near-credentials" / chain_id / f"{near.account}.json")
    if path.exists():
        return _key_in(path)
    advice = "give --credentials DIR/validator_key.json, from the sandbox's or the devnet's folder"
    if chain_id in ("testnet", "mainnet"):
        advice = (
            "near-cli keeps keys in the system's keychain. To get this one: near account export-account "
            f"{near.account} using-private-key network-config {chain_id} > FILE, and then give --credentials FILE"
        )
    raise InputError(f"{path}: no such file; {advice}")


def validator_key(path: Path, account: str) -> Key:
    """The key in this file, which is made on first use and never replaced."""
    if not path.exists():
        public = Key(seed := secrets.token_bytes(32)).public
        content = {"account_id": account, "public_key": key_text(public)}
        content["secret_key"] = f"ed25519:{b58encode(seed + public).decode()}"
        make_folder(path.parent)
        write_atomically(path, json.dumps(content, indent=2).encode() + b"\n", private=True)
    return _key_in(path)


def _key_in(path: Path) -> Key:
    with inside(path):
        if (text := read_text(path).strip()).startswith("{"):
            credentials = checked(parse_json(text), _Credentials)
            if len(secret := _decoded(credentials.private_key or credentials.secret_key)) not in (32, 64):
                raise InputError("it has no private_key that is ed25519: and then 32 or 64 bytes in base58")
            return Key(secret[:32])
        # What export-account prints. A key of 32 bytes there would be a public one.
        found = {secret for secret in map(_decoded, re.findall(r"ed25519:\w{,99}", text)) if len(secret) == 64}
        if len(found) != 1:
            raise InputError("it is not JSON, nor text with one private key: ed25519: and then 64 bytes in base58")
        return Key(found.pop()[:32])


def _decoded(text: str) -> bytes:
    curve, _, digits = text.strip().partition(":")
    try:
        return b58decode(digits) if curve == "ed25519" else b""
    except ValueError:
        return b""
