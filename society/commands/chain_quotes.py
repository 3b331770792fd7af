"""`society chain quote` and `address`: an agent's earnings and identity on other chains. Neither moves funds."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from broker.journal.replay import Replay
from dsl.inputs import InputError, brief
from protocols.codec import from_json
from society.commands.options import AllowMainnet, Json, Network, payout_of
from society.near.settings import check_account, rpc_address, yocto
from society.terminal.text import plain, print_json

if TYPE_CHECKING:
    from chain.near.rpc import Rpc


def quote(
    run_dir: Annotated[Path | None, Argument(metavar="RUN_DIR", help="Quote this run's earnings.")] = None,
    asset: Annotated[str, Option(metavar="ID", help="Or quote for this 1Click asset,")] = "",
    address: Annotated[str, Option("--address", metavar="ADDRESS", help="this address on its chain,")] = "",
    amount: Annotated[str, Option("--amount", metavar="AMOUNT", help='and this amount, like "2 NEAR".')] = "",
    json: Json = False,
) -> None:
    """Get a dry 1Click quote for NEAR in another asset."""
    from society.near.payouts import quoted, run_payouts

    if run_dir and not (asset or address or amount):
        if not (rows := run_payouts(Replay.of(run_dir).history())):
            raise InputError(f"{run_dir}: no agent of this run named a payout")
    elif not run_dir and amount and (payout := payout_of(asset, address)):
        rows = quoted([("", payout, yocto(amount))])
    else:
        raise InputError("give a run's folder, or else --asset, --address and --amount")
    if json:
        print_json([asdict(row) for row in rows])
    else:
        print(*map(plain, rows), sep="\n")
    raise Exit(1 if any(row.error and int(row.amount) > 0 for row in rows) else 0)


def address(
    account: Annotated[str, Argument(metavar="ACCOUNT", help="An agent's, like cells.market.you.testnet.")],
    network: Network,
    path: Annotated[str, Option("--path", metavar="TEXT", help="Each path has an address.")] = "ethereum-1",
    payload: Annotated[str, Option(metavar="HEX", help="Also build the request to sign these 32 bytes.")] = "",
    signer: Annotated[str, Option(metavar="ID", help="The signer's contract. By default the network's.")] = "",
    root_key: Annotated[str, Option(metavar="KEY", help="The signer's key. With it, no node is asked.")] = "",
    allow_mainnet: AllowMainnet = False,
    json: Json = False,
) -> None:
    """Derive an account's EVM address with Chain Signatures."""
    from chain.near.signatures import SIGNERS, derived_key, evm_address, sign_request
    from society.near.connect import with_node

    check_account(account)
    rpc_address(network, allow_mainnet or bool(root_key))
    if payload and not re.fullmatch(r"(0x)?[0-9a-fA-F]{64}", payload):
        raise InputError(f"the payload is a hash of 32 bytes in hex, not {brief(payload)}")

    def signer_on(chain_id: str) -> str:
        if not (found := signer or SIGNERS.get(chain_id)):
            raise InputError("only mainnet and testnet have a known signer; give --signer")
        check_account(found)
        return found

    async def ask(rpc: "Rpc", chain_id: str) -> tuple[str, str]:
        return signer_on(chain_id), from_json(await rpc.view(signer_on(chain_id), "public_key"), str)

    contract, root = (signer_on(network), root_key) if root_key else with_node(network, allow_mainnet, ask)
    try:
        key = derived_key(root.strip(), account, path)
    except ValueError as error:
        raise InputError(str(error)) from None
    request = sign_request(contract, account, path, bytes.fromhex(payload[-64:])) if payload else None
    if json or request:
        print_json({"address": evm_address(key), "public_key": f"04{key.hex()}", "path": path, "sign": request})
    else:
        print(evm_address(key))
