"""A small journal with a bit of everything, hostile text included."""

from dataclasses import replace

import numpy as np

from agents.runtime.bidding import Bidder
from agents.solver import Candidate, Solution
from chain.rules import RULES
from protocols.messages import Join
from protocols.signing import Key
from tests.broker.harness import Harness
from tests.support import flip_task

HOSTILE = '=cmd|</script><img src=x onerror="window.hacked=1">\x1b[31m\u202e'
SECRET_ID = "secret-task"


def bid(harness, name, number, guesses, program="", helper=""):
    """A guess is a confidence, and how many cells of the answer it gets wrong."""

    def spoiled(answer, cells):
        return np.where(np.arange(answer.size).reshape(answer.shape) < cells, 0, answer).astype(np.uint8)

    candidates = tuple(
        tuple(Candidate(spoiled(answer, cells), confidence, program, helper) for confidence, cells in guesses)
        for answer in harness.tasks[number - 1].answers
    )
    bidder = Bidder(name, "local", RULES[harness.core.settings.rules], 5000)
    harness.sealed[name, number] = bidder.seal(harness.opened(number), Solution(candidates))
    harness.send(name, harness.sealed[name, number].commit)


def varied_run(rounds=5, **settings):
    """Both right; `a` alone, hiring; `constructor` outranked; held out; two tests that only the shadow gets."""
    tasks = [flip_task(1), replace(flip_task(2), id=HOSTILE), flip_task(3)]
    tasks += [replace(flip_task(4, held_out=True), id=SECRET_ID), flip_task(5, tests=2)]
    harness = Harness(tasks, ("a", "constructor"), window=1, wait_for=1, **settings)
    harness.keys["shade"] = Key()
    harness.send("shade", Join("shade", bytes(32), True, HOSTILE, 7, upbringing=HOSTILE))
    script = [
        {"a": [(0.9, 0)], "constructor": [(0.6, 0)]},
        {"a": [(0.8, 0)], "constructor": [(0.5, 2)]},
        {"a": [(0.5, 1), (0.4, 3)], "constructor": [(0.1, 0)]},
        {"a": [(0.7, 0)], "constructor": [(0.7, 0)]},
        {"a": [(0.3, 1)], "shade": [(0.9, 0)]},
    ]
    for number, bids in enumerate(script[:rounds], 1):
        for name in harness.keys:
            if name in bids:
                program = {2: HOSTILE, 4: "secret-program"}.get(
                    number, "skill('mirror', input, flip(input, right))"
                )
                bid(harness, name, number, bids[name], program, "constructor" * ((name, number) == ("a", 2)))
            else:
                harness.pass_(name, number)
        for name in bids:
            harness.reveal(name, number)
    if rounds == len(tasks):
        harness.close()
    return harness


def saved(harness, folder):
    folder.mkdir()
    harness.save(folder / "journal.db")
    return folder
