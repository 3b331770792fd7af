"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsl.inputs import InputError, checked
from protocols.messages import Payout
from protocols.run_folder import RunFolder
from society.commands.run_options import option_of
from society.population.society_folder import MANIFEST


def _not_a_society(path: Path) -> Path:
    if (path / MANIFEST).is_file() and not RunFolder(path).journal.exists():
        raise InputError(f"{path}: it is a saved society; the run that evolved it is in {path.resolve().name}.run")
    return path


Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
RulesFile = Annotated[
    Path | None,
    Option(metavar="FILE.py", help="The run's own rule file. It is run only if it has the recorded hash."),
]
Unseal = Annotated[bool, Option("--unseal", help="Show held-out tasks one by one, not only as totals.")]
Limit = Annotated[int | None, option_of("limit")]
Seed = Annotated[int, option_of("seed")]
PluginFiles = Annotated[list[str] | None, option_of("plugins")]
RunDir = Annotated[
    Path, Argument(metavar="RUN_DIR", help="A run's folder, or its journal.db.", callback=_not_a_society)
]
Port = Annotated[
    int, Option(metavar="N", min=0, max=65535, help="The dashboard's, on loopback. 0 takes any free one.")
]
Beside = Annotated[Path | None, Option(metavar="RUN_DIR", help="Another run, to show side by side.")]
Protocols = Annotated[
    list[str] | None, Option(metavar="FILE.toml|DIR", help="Show this scored protocol too. Repeatable.")
]
Guests = Annotated[Path | None, option_of("guests")]
Cluster = Annotated[str, option_of("cluster")]
Jobs = Annotated[int | None, Option(metavar="N", min=1, max=64, help="By default, one for each core.")]
NETWORK = Option(metavar="NAME|URL", help="testnet, mainnet, sandbox, devnet, or a NEAR node's RPC address.")
ACCOUNT = Option(metavar="ID", help="The NEAR account that pays.")
Network = Annotated[str, NETWORK]
Account = Annotated[str, ACCOUNT]
Credentials = Annotated[
    Path | None, Option(metavar="FILE", help="Its key. By default ~/.near-credentials/NETWORK/ACCOUNT.json.")
]
ContractId = Annotated[str | None, Option(metavar="ID", help="The market's account. By default market.ACCOUNT.")]
AllowMainnet = Annotated[bool, Option("--allow-mainnet", help="Go on even if the network is mainnet.")]


def payout_of(asset: str, address: str) -> Payout | None:
    if bool(asset) != bool(address):
        raise InputError("a payout has both an asset and an address")
    return checked({"asset": asset, "address": address}, Payout) if asset else None
