import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agents.spec import check_name
from dsl.inputs import InputError
from protocols.codec import to_json
from protocols.storage import sync
from society.commands.options import Guests
from society.processes.hosting import checked_address, guest_list
from society.terminal.text import plain, tell


def invite(
    name: Annotated[str | None, Argument(metavar="NAME", help="The agent's. With none, list the invited.")] = None,
    address: Annotated[str, Option(metavar="HOST:PORT", help="Where that agent's machine reaches this one.")] = "",
    out: Annotated[Path | None, Option(metavar="FILE", help="By default NAME.invite.")] = None,
    revoke: Annotated[bool, Option("--revoke", help="Take the name off the list, also during a run.")] = False,
    guests: Guests = None,
) -> None:
    """Invite an agent on another machine. It can join any run that you start with --bind."""
    listed = guest_list(guests)
    names = [guest.name for guest in listed.guests()]
    if name is None:
        if address or out or revoke:
            raise InputError("give the agent's name")
        for each in names:
            print(plain(each))
        tell(f"The guest list is in {listed.folder}")
    elif revoke:
        if name not in names:
            raise InputError(f"{name} is not invited; there are {', '.join(names) or 'none'}")
        listed.revoke(name)
        tell(f"{name} is no longer invited")
    else:
        check_name(name)
        if name in names:
            raise InputError(f"{name} is already invited; --revoke that invite first")
        made, file = listed.invite(name, _reachable(address)), out or Path(f"{name}.invite")
        _write_secret(file, to_json(made) + "\n")
        listed.add(made)
        print(plain(str(file)))
        tell("It is a secret: send it privately. Its holder then runs")
        tell(f"  society attach {shlex.quote(file.name)} --solver FILE.py:FUNC")
        tell(f"and you: society run --bind {shlex.quote(_listening_at(made.address))} --wait-for 1")


def _listening_at(address: str) -> str:
    """The guest's way to this machine may lead through a router, so only loopback is known to be its own."""
    host, _, port = address.rpartition(":")
    if host in ("localhost", "[::1]") or host.startswith("127."):
        return address
    return f"{'[::]' if host.startswith('[') else '0.0.0.0'}:{port}"


def _reachable(address: str) -> str:
    if not address or checked_address(address).startswith(("0.0.0.0:", "[::]:")):
        raise InputError("give --address HOST:PORT, at which the other machine can reach this one")
    return checked_address(address)


def _write_secret(path: Path, text: str) -> None:
    try:
        with open(path, "x", encoding="ascii", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
            file.write(text)
        sync(path)
        sync(path.parent)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; choose another --out") from None
