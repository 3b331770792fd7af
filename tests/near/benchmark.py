"""Times 24 tasks on the devnet: `python -m tests.near.benchmark [--pace NAME] [paper|eager-1|eager-8]...`.

`paper` is that society, which takes one task at a time. The others are five agents that bid on every lot, with a
window of one and of eight. Each run is a whole command on a new market, so its time includes making the accounts.
"""

import argparse
import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import society
from chain.devnet.node import Node
from chain.devnet.paces import PACES
from chain.devnet.server import serving
from chain.near.rpc import key_text
from society.near.credentials import validator_key
from tests.support import SOCIETY, roster_file

GUESSER = "def solve(task):\n    return [(task['test'][0]['input'], 0.3), (task['train'][0]['output'], 0.1)]"
CASES = ("paper", "eager-1", "eager-8")


def command(*arguments):
    done = subprocess.run([*SOCIETY, *map(str, arguments)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stderr


def endings(run_dir):
    return [lot.ended for record in society.replay(run_dir).rounds() for lot in record.lots]


def measure(case, pace, folder):
    (folder / "guess.py").write_text(GUESSER)
    agents = ({"name": name, "solver": "guess.py:solve"} for name in "abcde")
    roster = case if case == "paper" else roster_file(folder, *agents, window=int(case[-1]))
    run = ("run", "synthetic", "--society", roster, "--bounty", "0.01 NEAR", "--out")
    command(*run, folder / "local")
    node = Node(PACES[pace], key_text(validator_key(key_file := folder / "key.json", "test.near").public))
    with serving(node) as address:
        flags = ("--network", address, "--account", "test.near", "--credentials", key_file)
        command("chain", "deploy", *flags)
        time.sleep(1)
        node.requests = node.busiest_second = node.turned_away = 0
        began = time.monotonic()
        told = command(*run, folder / "near", "--chain", "near", *flags)
        seconds = time.monotonic() - began
    society.replay(folder / "near").verify()
    lots, foretold = endings(folder / "near"), re.search(r"should take (about [^,]+)", told)[1]
    print(
        f"{case}: {len(lots)} lots in {seconds:.0f} s, foretold as {foretold}; {node.requests} requests, at most "
        f"{node.busiest_second} in a second, {node.turned_away} turned away; "
        f"{'the same' if lots == endings(folder / 'local') else 'OTHER'} payments as on the local ledger",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--pace", choices=PACES, default="testnet")
    chosen = parser.parse_args()
    for each in chosen.cases:
        with TemporaryDirectory() as temporary:
            measure(each, chosen.pace, Path(temporary))
