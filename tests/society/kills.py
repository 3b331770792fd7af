"""Kills runs at random moments and resumes them: `python -m tests.society.kills 100 [--economy]`."""

import io
import socket
import subprocess
import sys
import time
from contextlib import redirect_stderr, suppress
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Thread

import psutil

import society
from broker import events
from broker.journal.store import BadEventError, chained_rows
from broker.server.guests import GuestList
from examples.client import Client
from protocols.codec import to_json
from protocols.signing import read_frame
from tests.support import EXAMPLES, PATIENCE_SECONDS, SOCIETY, flip_tasks_file, has_ended, wait_until

ROSTER = f"""
window = 3
[[agent]]
name = "flips"
solver = "{EXAMPLES}/solver.py:solve"
[[agent]]
name = "geometry"
upbringing = "geometry.toml"
"""
# In an economy, these buy their work in the auction.
BUYERS = f"""
[[agent]]
name = "buyer"
solver = "{EXAMPLES}/gallery/enumerator.py:Enumerator"
count = 2
"""


class Witness(Client):
    """An agent on the far side of the gate, which outlives every kill and notes what was acknowledged."""

    def __init__(self, invite):
        super().__init__(invite)
        self.acknowledged = set()
        self.thread = Thread(target=self.run, daemon=True)
        self.thread.start()

    def take_ack(self, ack):
        message, _ = self.pending.get(ack["request"], ({}, b""))
        if "round" in message and not ack["refusal"]:
            self.acknowledged.add((message["type"], message["round"]))
        super().take_ack(ack)


def journalled(out):
    """The hash of each row, and what the journal holds of the witness."""
    hashes, requests = [], set()
    with suppress(society.InputError, BadEventError):
        for row in chained_rows(out / "journal.db"):
            hashes.append(row.hash)
            if isinstance(event := row.event(), events.RunStarted):
                run = event.run
            elif isinstance(event, events.Heard) and event.agent == "witness":
                requests.add((read_frame(event.frame, run).message.tag, row.round))
    return hashes, requests


def outcome(out):
    replay = society.replay(out)
    payments = [lot.payments for record in replay.rounds() for lot in record.lots]
    balances = [(agent.name, agent.earned, agent.reputation, agent.late) for agent in replay.summary().agents]
    sales = [(record.charges, record.deaths, [step.sales for step in record.auction]) for record in replay.rounds()]
    return (out / "submission.json").read_bytes(), balances, payments, sales, replay.verify().payments


class Gauntlet:
    def __init__(self, folder, tasks, economy=False):
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        guests, self.invite = GuestList(folder / "guests"), folder / "witness.invite"
        guests.add(invite := guests.invite("witness", address))
        self.invite.write_text(to_json(invite))
        (folder / "geometry.toml").write_text('mind = "catalogue"\nfamily = "geometry"\nconfidence = 0.7')
        (folder / "roster.toml").write_text(ROSTER + BUYERS * economy)
        self.command = [*SOCIETY, "run", flip_tasks_file(folder, tasks), "--society", folder / "roster.toml"]
        self.command += ["--economy"] * economy
        self.command += ["--bind", address, "--guests", guests.folder, "--wait-for", "1", "--resume", "--out"]
        self.folder, began = folder, time.monotonic()
        self.run(folder / "unbroken", Random(), kills=0, longest=0)
        self.seconds, self.unbroken = time.monotonic() - began, outcome(folder / "unbroken")

    def run(self, out, rng, kills, longest):
        """Returns how many of the kills came before the run's end."""
        witness, done, before = Witness(self.invite), 0, []
        while True:
            launcher = psutil.Popen([*self.command, out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            with suppress(psutil.TimeoutExpired):
                assert launcher.wait(rng.random() * longest if done < kills else PATIENCE_SECONDS) == 0
                break
            assert done < kills, "the run never ended"
            children = launcher.children(recursive=True)
            launcher.kill()
            launcher.wait()
            wait_until(lambda children=children: all(map(has_ended, children)))
            acknowledged, (hashes, requests) = set(witness.acknowledged), journalled(out)
            assert acknowledged <= requests, "something that was acknowledged is lost"
            assert hashes[: len(before)] == before, "the journal's past has changed"
            done, before = done + 1, hashes
        witness.is_done = True
        witness.thread.join()
        assert witness.acknowledged
        return done

    def survive(self, kills):
        """Yields the kills so far after each run. A run may end before its kill, and then another is made."""
        rng, killed = Random(0), 0
        for number in count(1):
            killed += self.run(out := self.folder / str(number), rng, kills - killed, 0.8 * self.seconds)
            assert outcome(out) == self.unbroken
            yield killed
            if killed == kills:
                return


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, redirect_stderr(io.StringIO()):
        gauntlet = Gauntlet(Path(scratch), tasks=400, economy="--economy" in sys.argv)
        for runs, killed in enumerate(gauntlet.survive(int(sys.argv[1])), 1):
            print(f"{killed} kills in {runs} runs, each of which ended as the unbroken one", flush=True)
