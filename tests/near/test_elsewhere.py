"""1Click quotes, from a loopback stand-in, and Chain Signatures, against published vectors."""

import json
from datetime import UTC, datetime

import pytest
from base58 import b58decode
from ecdsa import SECP256k1

from chain.near.signatures import derived_key, evm_address, tweak
from tests.support import society

TESTNET_ROOT = "secp256k1:4NfTiv3UsGahebgTaHyD9vF8KYKMBnfd6kh94mK6xv8fGBiJB8TBtFMP5WWXz6B89Ac1fbpzPwAvoyQebemHFwx3"
QUOTE = ("chain", "quote", "--asset", "nep141:usdc.test", "--address", "0xabc", "--amount", "1.5 NEAR")


def test_a_quote_is_dry_and_has_every_required_field(serve, monkeypatch):
    asked = []

    def answer(request, handler):
        asked.append((handler.path, handler.headers["Authorization"], request))
        return 201, {
            "quote": {
                "amountOut": "4500000",
                "amountOutFormatted": "4.5",
                "minAmountOut": "4455000",
                "timeEstimate": 10,
            }
        }

    monkeypatch.setenv("ONE_CLICK_URL", serve(answer))
    monkeypatch.setenv("ONE_CLICK_TOKEN", "mine")
    assert society(*QUOTE).stdout == "1.5000 NEAR in nep141:usdc.test: about 4.5\n"
    [(path, authorization, request)] = asked
    assert (path, authorization) == ("/v0/quote", "Bearer mine")
    assert datetime.fromisoformat(request.pop("deadline")) > datetime.now(UTC)
    assert request == {
        "dry": True,
        "swapType": "EXACT_INPUT",
        "slippageTolerance": 100,
        "originAsset": "nep141:wrap.near",
        "depositType": "ORIGIN_CHAIN",
        "destinationAsset": "nep141:usdc.test",
        "amount": "15" + "0" * 23,
        "refundTo": "intents.near",
        "refundType": "ORIGIN_CHAIN",
        "recipient": "0xabc",
        "recipientType": "DESTINATION_CHAIN",
        "quoteWaitingTimeMs": 3000,
    }


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, b""), "ONE_CLICK_TOKEN"),
        ((400, {"message": "no such \x1b[31masset"}), r"no such \x1b[31masset"),
        ((200, b"<html>"), "cannot be read"),
        (None, "could not be reached"),
    ],
)
def test_a_failed_quote_says_why(serve, monkeypatch, reply, cause):
    monkeypatch.setenv("ONE_CLICK_URL", serve(lambda *_: reply))
    done = society(*QUOTE)
    assert (done.returncode, cause in done.stdout) == (1, True)


def test_derivation_gives_the_published_values():
    # From near/mpc's tests.
    assert (
        tweak("dwefqwg", "frwewegwegweg").hex()
        == "ad2d6fc1f445a1b43830415e7e6e3d03cd077673047848a085f130c24f53ee00"
    )
    # A published answer of v1.signer-prod.testnet's `derived_public_key`.
    derived = "4aJjNZVSEuo5HN1egGNDBzucL3uHQvTMiGDJmyBqqBTk2kueB6urcWrKwGy2bjhjtqPct1j5ecNFkfpkZnqah2g6"
    assert derived_key(TESTNET_ROOT, "nearbank-issuer.testnet", "nearbank-certificates-v1") == b58decode(derived)
    # Ethereum's address for the private key 1.
    assert evm_address(SECP256k1.generator.to_bytes()) == "0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf"


def test_the_command_asks_the_signer_for_its_key_and_builds_the_request(serve):
    def answer(request, _):
        if request["method"] == "status":
            return 200, {"result": {"chain_id": "testnet", "protocol_version": 88, "sync_info": {}}}
        assert (request["params"]["account_id"], request["params"]["method_name"]) == (
            "v1.signer-prod.testnet",
            "public_key",
        )
        return 200, {"result": {"result": list(json.dumps(TESTNET_ROOT).encode()), "block_height": 1}}

    address, node = ("chain", "address", "a.market.me.testnet", "--network"), serve(answer)
    shown = json.loads(society(*address, node, "--payload", "0x" + "AB" * 32).stdout)
    assert shown["address"] == evm_address(derived_key(TESTNET_ROOT, "a.market.me.testnet", "ethereum-1"))
    assert shown["sign"] == {
        "signer_id": "a.market.me.testnet",
        "receiver_id": "v1.signer-prod.testnet",
        "method_name": "sign",
        "args": {"request": {"payload_v2": {"Ecdsa": "ab" * 32}, "path": "ethereum-1", "domain_id": 0}},
        "gas": 15 * 10**12,
        "deposit": "1",
    }
    given = (*address, node, "--signer", "signer.test", "--root-key")
    assert society(*given, TESTNET_ROOT).stdout == shown["address"] + "\n"
    assert society(*given, TESTNET_ROOT[:-1] + "4").returncode == 2
