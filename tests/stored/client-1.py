"""An arc-society agent in one file, written from docs/protocol.md. Put your own solver in `solve`.

pip install pyzmq msgpack PyNaCl
python client.py NAME.invite
"""

import base64
import hashlib
import json
import os
import secrets
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgpack
import zmq
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey, VerifyKey

Grid = list[list[int]]
Task = dict[str, list[dict[str, Grid]]]
Message = dict[str, Any]
Solver = Callable[[Task], list[tuple[Grid, float]]]


def solve(task: Task) -> list[tuple[Grid, float]]:
    """Up to two grids for the one test input, best first, each with the chance that it is right."""
    moves: list[Callable[[Grid], Grid]] = [lambda grid: grid[::-1], lambda grid: [row[::-1] for row in grid]]
    fitting = [move for move in moves if all(move(pair["input"]) == pair["output"] for pair in task["train"])]
    return [(move(task["test"][0]["input"]), 0.9 / len(fitting)) for move in fitting]


def unpacked(grid: bytes) -> Grid:
    return [list(grid[start : start + grid[1]]) for start in range(2, len(grid), grid[1])]


def packed(grid: Grid) -> bytes:
    cells = [int(cell) for row in grid for cell in row]
    is_grid = 0 < len(grid) <= 30 and 0 < len(grid[0]) <= 30 and all(len(row) == len(grid[0]) for row in grid)
    if not is_grid or not set(cells) <= set(range(10)):
        raise ValueError("a grid has sides of 1 to 30, and colours 0 to 9")
    return bytes([len(grid), len(grid[0]), *cells])


def canonical(grid: bytes) -> str:
    return ";".join("".join(map(str, row)) for row in unpacked(grid))


class Client:
    """It waits for a run, joins it, bids until it is complete, and connects again by itself after any break."""

    def __init__(self, invite_file: Path, solver: Solver = solve) -> None:
        invite = json.loads(invite_file.read_bytes())
        self.name, self.key, self.solver = invite["name"], SigningKey(base64.b64decode(invite["seed"])), solver
        self.bids_file = invite_file.with_suffix(".bids")
        self.socket = socket = zmq.Context.instance().socket(zmq.DEALER)
        secret = self.key.to_curve25519_private_key()
        socket.curve_secretkey, socket.curve_publickey = bytes(secret), bytes(secret.public_key)
        socket.curve_serverkey = base64.b64decode(invite["gate"])
        socket.heartbeat_ivl, socket.heartbeat_timeout, socket.connect_timeout = 2000, 10_000, 3000
        socket.immediate, socket.linger, socket.maxmsgsize = True, 1000, 1 << 24
        socket.ipv6 = invite["address"].startswith("[")
        self.refusals = socket.get_monitor_socket(zmq.EVENT_HANDSHAKE_FAILED_AUTH)
        socket.connect(f"tcp://{invite['address']}")
        self.thinker = ThreadPoolExecutor(1)
        self.number = time.time_ns()
        self.is_done = False
        self.forget_run()

    def forget_run(self) -> None:
        self.welcome: Message = {}
        self.pending: dict[int, tuple[Message, bytes]] = {}
        self.thoughts: dict[int, Future[list[Message]]] = {}
        self.is_joined, self.expected, self.settled, self.launch = False, 0, 0, 0
        # Each round's commit and reveal. They hold the salts, so they are on disk before they are sent.
        self.sealed: dict[int, list[Message]] = {}

    def run(self) -> None:
        tick = 0.0
        while not self.is_done:
            if self.refusals.poll(0):
                sys.exit("the host does not accept this invite")
            if time.monotonic() >= tick:
                tick = time.monotonic() + 1
                self.each_second()
            if self.socket.poll(5 if self.thoughts else 100):
                self.receive(self.socket.recv_multipart())
            for number in [number for number, thought in self.thoughts.items() if thought.done()]:
                self.sealed[number] = self.thoughts.pop(number).result()
                self.save_bids()
                self.request(self.sealed[number][0])
        self.thinker.shutdown(wait=False, cancel_futures=True)
        self.socket.disable_monitor()
        self.refusals.close()
        self.socket.close()

    def each_second(self) -> None:
        self.send(b"hello")
        if self.is_joined:
            self.request({"type": "poll", "start": self.expected}, retried=False)
        for _, frame in self.pending.values():
            self.send(frame)

    def send(self, frame: bytes) -> None:
        if self.socket.poll(0, zmq.POLLOUT):
            self.socket.send(frame)

    def request(self, message: Message, retried: bool = True) -> None:
        self.number += 1
        payload = msgpack.packb(
            {"version": 1, "run": self.welcome["run"], "number": self.number, "message": message}
        )
        self.send(frame := bytes(self.key.verify_key) + self.key.sign(payload))
        if retried:
            self.pending[self.number] = message, frame

    def join(self) -> None:
        if not any(message["type"] == "join" for message, _ in self.pending.values()):
            # On NEAR, a ranked agent must also sign transactions, which this one does not.
            terms = {"admission": self.welcome["admission"], "shadow": self.welcome["chain"] != "local"}
            self.request({"type": "join", "name": self.name, "description": "client.py", **terms})

    def receive(self, parts: list[bytes]) -> None:
        if parts[0] == b"refused":
            print(f"refused: {parts[1]!r}", file=sys.stderr)
        elif parts[0] == b"welcome":
            if (welcome := msgpack.unpackb(parts[1]))["run"] != self.welcome.get("run"):
                self.forget_run()
                self.welcome = welcome
                self.load_bids()
                self.join()
        elif self.welcome:
            try:
                message = msgpack.unpackb(VerifyKey(self.welcome["run"]).verify(parts[0][32:]))["message"]
            except BadSignatureError:
                return
            if message["type"] == "ack":
                self.take_ack(message)
            elif self.is_joined:
                self.take_bulletin(message)

    def take_ack(self, ack: Message) -> None:
        if ack["refusal"] == "the agent has not joined":
            self.join()
        elif ack["refusal"] != "the agent joins too often" and ack["request"] in self.pending:
            message, _ = self.pending.pop(ack["request"])
            if ack["refusal"] == "the run is over" and message["type"] == "join":
                self.forget_run()
            elif ack["refusal"] and message["type"] == "join":
                sys.exit(f"refused: {ack['refusal']!r}")
            elif ack["refusal"]:
                print(f"round {message['round']}: refused: {ack['refusal']!r}", file=sys.stderr)
            elif message["type"] == "join":
                print("joined", file=sys.stderr)
                self.is_joined, self.settled, self.launch = True, ack["settled"], ack["launch"]
                self.request({"type": "poll", "start": self.expected}, retried=False)

    def take_bulletin(self, bulletin: Message) -> None:
        start, announcements = bulletin["start"], bulletin["announcements"]
        if start > max(self.expected, bulletin["oldest"]):
            return
        fresh = announcements[max(0, self.expected - start) :]
        self.expected = max(self.expected, start + len(announcements))
        for news in fresh:
            if self.is_joined:
                self.take_news(news)

    def take_news(self, news: Message) -> None:
        number = news.get("round", 0)
        if news["type"] == "run_over" and news["launch"] >= self.launch:
            self.request({"type": "leave", "farewell": True}, retried=False)
            self.is_done = news["complete"]
            self.forget_run()
            if self.is_done:
                self.bids_file.unlink(missing_ok=True)
        elif number <= self.settled:
            return
        elif news["type"] == "round_opened" and self.name in (*news["seats"], *news["shadows"]):
            if number in self.sealed:
                self.request(self.sealed[number][0])
            else:
                self.thoughts[number] = self.thinker.submit(self.seal, news, self.welcome)
        elif news["type"] == "bids_closed":
            if number in self.thoughts:
                self.thoughts.pop(number).cancel()
            elif number in self.sealed and self.sealed[number][0]["bids"] and self.name not in news["late"]:
                self.request(self.sealed[number][1])
        elif news["type"] == "round_settled":
            self.sealed.pop(number, None)
            print(f"round {number}: earned {int(news['earnings'].get(self.name, 0)):+,}", file=sys.stderr)

    def seal(self, opened: Message, welcome: Message) -> list[Message]:
        """The round's commit, and its reveal."""
        puzzle, bids, openings, trouble = opened["puzzle"], [], [], False
        train = [
            {"input": unpacked(before), "output": unpacked(after)} for before, after in puzzle["demonstrations"]
        ]
        for lot, test_input in zip(opened["lots"], puzzle["test_inputs"], strict=True):
            try:
                guesses = self.guesses({"train": train, "test": [{"input": unpacked(test_input)}]})
            except Exception as error:
                print(f"round {opened['round']}: {error!r}", file=sys.stderr)
                guesses, trouble = [], True
            if guesses:
                is_priced, salt = welcome["rules"] == "paper", secrets.token_bytes(32)
                price, guesses = (int(opened["bounty"]) // 2, guesses[:1]) if is_priced else (0, guesses)
                named = [part for guess in guesses for part in (canonical(guess["grid"]), guess["confidence_bps"])]
                text = "|".join(map(str, (welcome["market"], lot, self.name, price, *named, salt.hex())))
                bids.append({"type": "place_bid", "lot": lot, "commitment": hashlib.sha256(text.encode()).digest()})
                bid = {"guesses": guesses, "price": str(price)}
                openings.append({"call": {"type": "reveal_bid", "lot": lot, "bid": bid, "salt": salt}})
        return [
            {"type": "commit", "round": opened["round"], "bids": bids, "trouble": trouble},
            {"type": "reveal", "round": opened["round"], "openings": openings},
        ]

    def guesses(self, task: Task) -> list[Message]:
        """Distinct grids, whose confidences are at least 1 each and at most 10,000 together."""
        chances: dict[bytes, float] = {}
        for grid, chance in self.solver(task)[:2]:
            chances.setdefault(packed(grid), min(1.0, max(0.0, chance)))
        total = max(1.0, sum(chances.values()))
        return [
            {"grid": grid, "confidence_bps": max(1, int(9999 * chance / total))} for grid, chance in chances.items()
        ]

    def save_bids(self) -> None:
        draft = self.bids_file.with_suffix(".draft")
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(msgpack.packb([self.welcome["run"], list(self.sealed.items())]))
        draft.replace(self.bids_file)

    def load_bids(self) -> None:
        if self.bids_file.exists():
            run, sealed = msgpack.unpackb(self.bids_file.read_bytes())
            self.sealed = dict(sealed) if run == self.welcome["run"] else {}


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    # Its bids are on disk, so Ctrl-C may end it at once.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        client = Client(Path(sys.argv[1]))
    except (OSError, ValueError, LookupError, TypeError) as error:
        sys.exit(f"{sys.argv[1]}: cannot be read as an invite ({error})")
    print("waiting for a run", file=sys.stderr)
    client.run()
