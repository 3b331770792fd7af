"""Chain Signatures: the EVM address that NEAR's signer keeps for an account, and the request that signs for it."""

import hashlib

from base58 import b58decode
from Crypto.Hash import keccak
from ecdsa import MalformedPointError, SECP256k1, VerifyingKey

from chain.near.transactions import TGAS

SIGNERS = {"mainnet": "v1.signer", "testnet": "v1.signer-prod.testnet"}
_DERIVATION = "near-mpc-recovery v0.1.0 epsilon derivation:"
_SECP256K1_DOMAIN = 0


def tweak(account: str, path: str) -> bytes:
    return hashlib.sha3_256(f"{_DERIVATION}{account},{path}".encode()).digest()


def derived_key(root_key: str, account: str, path: str) -> bytes:
    """x and y, 32 bytes each. Raises `ValueError` unless the root is as the signer's `public_key` gives it."""
    curve, _, text = root_key.partition(":")
    try:
        root = VerifyingKey.from_string(b58decode(text) if curve == "secp256k1" else b"", SECP256k1)
    except (MalformedPointError, ValueError):
        raise ValueError("the root key is secp256k1: and then a point of that curve in base58") from None
    return bytes((root.pubkey.point + SECP256k1.generator * int.from_bytes(tweak(account, path))).to_bytes())


def evm_address(key: bytes) -> str:
    """With EIP-55's checksum in the case of its letters."""
    digits = _keccak(key)[-40:]
    marks = _keccak(digits.encode())
    return "0x" + "".join(
        digit.upper() if mark >= "8" else digit for digit, mark in zip(digits, marks, strict=False)
    )


def sign_request(signer: str, account: str, path: str, payload: bytes) -> dict[str, object]:
    """The function call that `account` would make. It has a deposit, so an agent's restricted key cannot."""
    request = {"payload_v2": {"Ecdsa": payload.hex()}, "path": path, "domain_id": _SECP256K1_DOMAIN}
    call = {"method_name": "sign", "args": {"request": request}, "gas": 15 * TGAS, "deposit": "1"}
    return {"signer_id": account, "receiver_id": signer, **call}


def _keccak(data: bytes) -> str:
    return keccak.new(data=data, digest_bits=256).hexdigest()
