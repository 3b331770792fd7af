"""`python -m broker.server.gate DESCRIPTOR RUN_DIR GUESTS_DIR` is all of a run that faces the network.

It admits the keys on the guest list over CURVE, and carries each guest's frames to and from the broker. It is a
process of its own, with bounded memory, so that whatever is thrown at it the rounds go on.
"""

import os
import resource
import socket
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import zmq

from broker.server.guests import Guest, GuestList
from protocols.allowance import REQUESTS_A_SECOND, REQUESTS_AN_ANNOUNCEMENT, Allowance, weight
from protocols.codec import to_msgpack
from protocols.connection import Connection
from protocols.invite import HELLO, REFUSED, WELCOME, keep_alive
from protocols.messages import Bulletin
from protocols.run_folder import RunFolder
from protocols.signing import MAX_REQUEST_BYTES, read_frame
from protocols.sockets import Socket, drain, send

# These bound what a stranger can cost the host, against dropping an honest guest's bursts. Not measured.
_MAX_MEMORY_BYTES = 1 << 30
_QUEUED_IN, _QUEUED_OUT = 16, 256
_HANDSHAKE_MILLISECONDS = 5000
_TICK_SECONDS = 0.5
# A connection that has been quiet for so long gives way to another with the same key.
_QUIET_SECONDS = 3.0
# While the gate rests, TCP holds a flood back, so that decrypting it cannot take a whole core.
_REST_SECONDS = 0.01


@dataclass
class _Visit:
    """Each has a socket of its own to the broker, so that replies find their way back."""

    guest: Guest
    inward: Socket
    route: bytes = b""
    heard: float = 0.0


class Gate:
    def __init__(self, listener: socket.socket, connection: Connection, guest_list: GuestList) -> None:
        self._connection = connection
        self._guest_list = guest_list
        self._guests: dict[str, Guest] = {}
        self._visits: dict[Guest, _Visit] = {}
        self._allowance = Allowance()
        self._ticked = time.monotonic() - _TICK_SECONDS
        self._context = zmq.Context()
        self._context.setsockopt(zmq.LINGER, 500)
        self._doorman = self._context.socket(zmq.REP)
        self._doorman.bind("inproc://zeromq.zap.01")
        self._outward = self._listen(listener)
        self._news = self._context.socket(zmq.SUB)
        self._news.subscribe(b"")
        self._news.connect(connection.announcements)
        self._poller = zmq.Poller()
        for each in (self._doorman, self._outward, self._news):
            self._poller.register(each, zmq.POLLIN)

    def serve(self, pipe: int) -> None:
        """Until the pipe closes."""
        self._poller.register(pipe, zmq.POLLIN)
        ready: dict[object, int] = {}
        while pipe not in ready:
            ready = dict(self._poller.poll(round(1000 * _TICK_SECONDS)))
            self._tick()
            if self._doorman in ready:
                self._check_key()
            for [frame] in drain(self._news):
                self._spread(frame.bytes)
            for visit in self._visits.values():
                for [frame] in drain(visit.inward) if visit.inward in ready else ():
                    send(self._outward, visit.route, frame.bytes)
            carried = [self._carry_in(parts) for parts in drain(self._outward)]
            if not all(carried):
                time.sleep(_REST_SECONDS)
        self._context.destroy()

    def _listen(self, listener: socket.socket) -> Socket:
        outward = self._context.socket(zmq.ROUTER)
        outward.curve_server, outward.zap_domain = True, b"guests"
        outward.curve_publickey, outward.curve_secretkey = self._guest_list.gate_keys()
        outward.maxmsgsize, outward.rcvhwm, outward.sndhwm = MAX_REQUEST_BYTES + 64, _QUEUED_IN, _QUEUED_OUT
        outward.handshake_ivl = _HANDSHAKE_MILLISECONDS
        keep_alive(outward)
        listener.setblocking(False)
        # With a descriptor, ZeroMQ reads only the transport from the address.
        outward.setsockopt(zmq.USE_FD, listener.detach())
        outward.bind("tcp://127.0.0.1:1")
        return outward

    def _tick(self) -> None:
        """The list is read again, so that an invite is honoured or revoked during a run."""
        if (seconds := time.monotonic() - self._ticked) >= _TICK_SECONDS:
            self._ticked += seconds
            self._allowance.grant(REQUESTS_A_SECOND * seconds)
            self._guests = {guest.curve_key.hex(): guest for guest in self._guest_list.guests()}
            for guest in self._visits.keys() - self._guests.values():
                self._poller.unregister(inward := self._visits.pop(guest).inward)
                inward.close()

    def _check_key(self) -> None:
        """ZAP, ZeroMQ's RFC 27. Every later frame of the connection then carries the key as its user."""
        version, request, *_, mechanism, key = self._doorman.recv_multipart()
        status = b"200" if mechanism == b"CURVE" and key.hex() in self._guests else b"400"
        self._doorman.send_multipart([version, request, status, b"", key.hex().encode(), b""])

    def _spread(self, frame: bytes) -> None:
        if isinstance(bulletin := read_frame(frame, self._connection.run).message, Bulletin):
            self._allowance.grant(REQUESTS_AN_ANNOUNCEMENT * len(bulletin.announcements))
        for visit in self._visits.values():
            send(self._outward, visit.route, frame)

    def _carry_in(self, parts: list[zmq.Frame]) -> bool:
        """False if it was over its sender's allowance."""
        route, frame, user = parts[0].bytes, parts[1].bytes, str(parts[1].get("User-Id"))
        if not self._allowance.take(user, sum(weight(part.buffer) for part in parts[1:])):
            return False
        if not (guest := self._guests.get(user)):
            send(self._outward, route, REFUSED, b"this invite was revoked or replaced")
        elif not (visit := self._visit(guest, route)):
            send(self._outward, route, REFUSED, f"the name {guest.name} is taken: its invite is in use".encode())
        elif frame == HELLO:
            send(self._outward, route, WELCOME, to_msgpack(self._connection.welcome(guest.key, guest.name)))
        elif len(parts) == 2 and frame.startswith(guest.key):
            send(visit.inward, frame)
        return True

    def _visit(self, guest: Guest, route: bytes) -> _Visit | None:
        if guest not in self._visits:
            self._visits[guest] = _Visit(guest, inward := self._context.socket(zmq.DEALER))
            inward.connect(self._connection.requests)
            self._poller.register(inward, zmq.POLLIN)
        visit, now = self._visits[guest], time.monotonic()
        if visit.route not in (route, b"") and now - visit.heard < _QUIET_SECONDS:
            return None
        visit.route, visit.heard = route, now
        return visit


def _main(descriptor: str, run_dir: str, guests_dir: str) -> None:
    # ZeroMQ holds a message of many parts until its last has come, however many there are.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    pipe, connection = sys.stdin.fileno(), None
    while not connection:
        with suppress(FileNotFoundError):
            connection = Connection.load(RunFolder(Path(run_dir)).connection)
        if not connection and zmq.select([pipe], [], [], 0.05) != ([], [], []):
            return
    os.nice(5)
    Gate(socket.socket(fileno=int(descriptor)), connection, GuestList(Path(guests_dir))).serve(pipe)


if __name__ == "__main__":
    _main(*sys.argv[1:])
