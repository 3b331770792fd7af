"""Settles a small run on a simulated NEAR node: `make near`. Its arguments go to `society chain devnet`."""

import shlex
import subprocess
import sys
from datetime import datetime


def shown(*arguments):
    print("\n$", shlex.join(["society", *arguments]), flush=True)
    return [sys.executable, "-m", "society", *arguments]


def society(*arguments):
    if status := subprocess.call(shown(*arguments)):
        sys.exit(status)


out = f"runs/near-{datetime.now():%Y-%m-%d-%H%M%S}"
devnet = shown("chain", "devnet", "--port", "0", "--archive", *sys.argv[1:])
with subprocess.Popen(devnet, stdout=subprocess.PIPE, text=True) as node:
    try:
        # Once it listens, it prints --network, --account and --credentials.
        if not (near := shlex.split(node.stdout.readline())):
            sys.exit(node.wait())
        print(shlex.join(near))
        society("chain", "deploy", *near)
        tasks = ("synthetic", "--limit", "4", "--society", "paper")
        society("run", *tasks, "--chain", "near", *near, "--bounty", "0.01 NEAR", "--out", out)
        society("replay", out, "--verify", *near[:2])
        society("chain", "status", *near[:4])
    except KeyboardInterrupt:
        sys.exit(1)
    finally:
        node.terminate()
