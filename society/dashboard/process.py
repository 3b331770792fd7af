"""The dashboard of `run --dashboard`. It is a process of low priority, so the run never waits for it."""

import os
import select
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from agents.registry import parse_upbringing
from agents.registry.plugins import using
from agents.upbringing import PlainUpbringing
from broker.journal.store import BadEventError
from broker.rule_choice import choose_rules
from dsl.inputs import InputError
from protocols.codec import from_json, to_json
from society.processes.children import start_module
from society.runs.plan import Plan
from society.runs.roster import Roster

# Long enough for a page that follows the run to hear of its end: it asks every 2 s, and the follower every 0.5 s.
_LAST_NEWS_SECONDS = 3.0


def listen(port: int) -> socket.socket:
    """0 takes any free port."""
    try:
        return socket.create_server(("127.0.0.1", port), backlog=128)
    except OSError as error:
        raise InputError(f"port {port}: {os.strerror(error.errno or 0)}") from None


def address_of(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


@contextmanager
def dashboard_process(plan: Plan, port: int, unseal: bool) -> Iterator[str]:
    """Yields its address, which a browser may ask for at once."""
    assert plan.out
    with listen(port) as listener:
        address = address_of(listener)
        arguments = (listener.fileno(), plan.out.absolute(), int(unseal), plan.rules.text)
        child = start_module("society.dashboard.process", *arguments, pass_fds=[listener.fileno()])
    with child:
        assert child.stdin
        # Only the registry knows each mind's kind of upbringing, so those travel apart, as plain data.
        upbringings = {name: each.plain() for name, each in plan.roster.upbringings.items()}
        child.stdin.write(to_json((replace(plan.roster, upbringings={}), upbringings)).encode() + b"\n")
        child.stdin.flush()
        yield address


def _serve(descriptor: str, folder: str, unseal: str, rules: str) -> None:
    """Until the pipe from the run closes."""
    os.nice(10)
    from society.dashboard.server import serving
    from society.dashboard.site import Site

    roster, upbringings = from_json(sys.stdin.buffer.readline(), tuple[Roster, dict[str, PlainUpbringing]])
    with using(roster.plugins):
        roster = replace(roster, upbringings={name: parse_upbringing(each) for name, each in upbringings.items()})
    site = None
    while not site:
        with suppress(InputError, BadEventError):
            site = Site(Path(folder), unseal == "1")
        if not site and select.select([sys.stdin], [], [], 0.05)[0]:
            return
    with serving(socket.socket(fileno=int(descriptor)), site, roster, choose_rules(rules)):
        sys.stdin.buffer.read()
        time.sleep(_LAST_NEWS_SECONDS)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
