"""`society chain devnet`"""

import errno
import shlex
import sys
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from chain.devnet.paces import PACES
from dsl.inputs import InputError, brief
from society.commands.options import Json
from society.near.settings import SANDBOX_PORT
from society.processes.signals import until_interrupt
from society.terminal.text import plain, print_json, tell


def devnet(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="On loopback. 0 takes any free one.")
    ] = SANDBOX_PORT,
    folder: Annotated[Path, Option("--dir", metavar="DIR", help="For validator_key.json.")] = Path("runs/devnet"),
    pace: Annotated[str, Option(metavar="|".join(PACES), help="How slow and how strict it is.")] = "instant",
    archive: Annotated[bool, Option("--archive", help="Prune no transaction, at any pace.")] = False,
    json: Json = False,
) -> None:
    """Simulate a NEAR node on this machine, until Ctrl-C. It needs no account and no network."""
    if pace not in PACES:
        raise InputError(f"the pace is one of {', '.join(PACES)}; not {brief(pace)}")
    if not find_spec("wasmtime"):
        raise InputError("the devnet needs its extra: pip install 'PATH_TO_CLONE[devnet]', or pip install wasmtime")
    from chain.devnet.node import Node
    from chain.devnet.server import serving
    from chain.devnet.views import VALIDATOR
    from chain.near.rpc import key_text
    from society.near.credentials import validator_key

    key = validator_key(file := folder / "validator_key.json", VALIDATOR)
    node = Node(replace(PACES[pace], kept_blocks=None) if archive else PACES[pace], key_text(key.public))
    with ExitStack() as stack, until_interrupt():
        try:
            address = stack.enter_context(serving(node, port))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            raise InputError(f"port {port} is in use or not allowed; choose another --port") from None
        tell("This is a simulation of a NEAR node, and not nearcore. Its chain is forgotten when it stops.")
        tell(f"{node.blocks.chain_id} is at {address}, at {pace} pace, until Ctrl-C. Give the other commands:")
        flags = {"network": address, "account": VALIDATOR, "credentials": str(file.absolute())}
        if json:
            print_json(flags | {"chain": node.blocks.chain_id, "pace": pace, "simulation": True})
        else:
            print(plain(" ".join(f"--{name} {shlex.quote(value)}" for name, value in flags.items())))
        sys.stdout.flush()
