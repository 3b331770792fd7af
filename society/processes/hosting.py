"""Opening a run to other machines: its listening socket, and a gate that is started again if it dies."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from broker.server.guests import GuestList
from dsl.inputs import InputError, brief
from protocols.invite import host_and_port
from protocols.values import Record
from society.processes.children import start_module

# How soon a dead gate is back, against spinning on one that keeps dying. Not measured.
_PAUSE_SECONDS = 1.0


class Listener(Record, frozen=True):
    """Where a run listens, and the folder of its guest list."""

    address: str
    guests: str

    @classmethod
    def at(cls, address: str, guests: str | Path | None) -> "Listener":
        return cls(checked_address(address), str(guest_list(guests).folder))


def guest_list(folder: str | Path | None) -> GuestList:
    path = Path(folder or os.environ.get("ARC_SOCIETY_GUESTS") or user_data_path("arc-society") / "guests")
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: a guest list is a folder, not a file")
    return GuestList(path.absolute())


def checked_address(text: str) -> str:
    address = text.removeprefix("tcp://").replace("*:", "0.0.0.0:", 1)
    if not (parts := host_and_port(address)) or not parts[1]:
        raise InputError(f"address {brief(text)}: give a host and a port from 1 to 65535, as in 192.0.2.7:7600")
    return address


@contextmanager
def gate(listener: Listener, run_dir: Path) -> Iterator[None]:
    GuestList(Path(listener.guests)).gate_keys()
    with _listen(listener.address) as bound:
        arguments, stopping = (bound.fileno(), run_dir.absolute(), listener.guests), threading.Event()
        children = [start_module("broker.server.gate", *arguments, pass_fds=[bound.fileno()])]

        def keep_open() -> None:
            while not stopping.wait(_PAUSE_SECONDS):
                if children[0].poll() is not None:
                    children[0].communicate()
                    children[0] = start_module("broker.server.gate", *arguments, pass_fds=[bound.fileno()])

        (keeper := threading.Thread(target=keep_open, daemon=True)).start()
        try:
            yield
        finally:
            stopping.set()
            keeper.join()
            children[0].communicate()


def _listen(address: str) -> socket.socket:
    parts = host_and_port(address)
    assert parts
    try:
        return socket.create_server(
            parts, family=socket.AF_INET6 if ":" in parts[0] else socket.AF_INET, backlog=512
        )
    except OSError as error:
        raise InputError(f"cannot listen at {address}: {(error.strerror or '').split(' (')[0]}") from None
