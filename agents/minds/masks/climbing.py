"""Climbing from a chain to better ones, one edit at a time, and covering a goal with several."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from agents.minds.masks.atlas import Atlas, Chain, as_arrays, goal_rows, step_at
from agents.minds.masks.edits import COST_WEIGHT, WANTED, Boards, edits
from agents.minds.masks.goals import Goal
from agents.minds.masks.steps import brushes
from agents.minds.rules.predicates import Costs
from dsl import bitboards as codes

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# A longer chain or cover is nearly always a coincidence.
_LONGEST_CHAIN, _MOST_LAYERS = 7, 4
# An edit must add this much merit, beyond its price. Less climbs on through noise.
_LEAST_GAIN = 0.02
# How many of the pool's best masks may be starts. Past this merit, one is all but exact and brushes are not tried.
_POOL_STARTS, _EXACT_MERIT = 40, 0.97
# A cover is given up when more chains like its last would cost this much.
_HOPELESS_COST = 30.0
# A chain with less merit is not kept, and ends its cover.
_LEAST_MERIT = 0.35
# A sound chain is taken in place of the best one, if it is no further behind than this.
_SOUND_MARGIN = 0.3


@dataclass(frozen=True)
class Scored:
    chain: Chain
    merit: float

    @property
    def cost(self) -> float:
        return sum(step.cost for step in self.chain)


class Climber:
    """For one goal. `breadth` is how many of the cheapest steps are tried inside a chain."""

    def __init__(self, atlas: Atlas, goal: Goal) -> None:
        self.atlas, self.goal = atlas, goal
        # The most that a cover has explained, as a share of the goal's cells, less the price of its chains.
        self.worth = 0.0
        self._climbed: set[tuple[bytes, Chain, int]] = set()
        self._known_starts: dict[bytes, list[Scored]] = {}

    def cover(self, rank: int, breadth: int) -> Iterator[Scored]:
        """From the start of this rank. Each further chain is for the cells that those before it left."""
        boards, cost = self.goal.boards.copy(), 0.0
        total = _count(boards[WANTED])
        for layer in range(_MOST_LAYERS):
            starts = self._starts(boards, breadth)[0 if layer else rank :]
            climbed = self._climb(boards, starts[0], breadth) if starts and starts[0].merit > 0 else None
            if not climbed or climbed[0].merit < _LEAST_MERIT:
                return
            best, sound = climbed
            taken = sound if sound and sound.merit > best.merit - _SOUND_MARGIN else best
            yield from dict.fromkeys((taken, best))
            before = _count(boards[WANTED])
            boards[WANTED] &= ~self._covered(taken.chain)
            left = _count(boards[WANTED])
            cost += taken.cost
            share = 1 - left / total if taken is sound else best.merit + COST_WEIGHT * best.cost
            self.worth = max(self.worth, min(share, 1.0 if taken is sound else 0.9) - COST_WEIGHT * cost)
            if taken is not sound or not left or taken.cost * left > (_HOPELESS_COST - cost) * (before - left):
                return

    def _starts(self, boards: Boards, breadth: int) -> list[Scored]:
        """The best mask of the pool for each last operation, and for each brush applied to it; the best first."""
        atlas, starts = self.atlas, dict[object, Scored]()
        if (key := boards[WANTED].tobytes()) in self._known_starts:
            return self._known_starts[key]
        merits, _ = self._try(boards, (), [(0, 0, 0, len(atlas.pool))])
        for index in np.argsort(-merits[: len(atlas.pool)], kind="stable")[:_POOL_STARTS].tolist():
            chain = atlas.chain(atlas.steps[index, 2])
            starts.setdefault(chain[-1].code, Scored(chain, merits[index]))
        for brush in brushes() if merits.max() < _EXACT_MERIT else ():
            chain, ranges = (*atlas.chain(0), brush), [(0, 1, 0, min(len(atlas.pool), breadth))]
            merits, _ = self._try(boards, chain, ranges)
            starts[brush] = Scored(self._edited(chain, ranges, int(merits.argmax())), merits.max())
        return self._known_starts.setdefault(key, sorted(starts.values(), key=lambda start: -start.merit))

    def _climb(self, boards: Boards, best: Scored, breadth: int) -> tuple[Scored, Scored | None] | None:
        """The best chain and the best sound one; or None, if it joins the path of an earlier climb."""
        starts, end, sound = len(self.atlas.pool), len(self.atlas.steps), None
        while (key := (boards[WANTED].tobytes(), best.chain, breadth)) not in self._climbed:
            self._climbed.add(key)
            length, inner = len(best.chain), min(end, starts + breadth)
            ranges = [(0, 1, 0, min(starts, breadth // 2)), *((at, 1, starts, inner) for at in range(1, length))]
            if length < _LONGEST_CHAIN:
                ranges += [(at, 0, starts, inner) for at in range(1, length)]
                ranges.append((length, 0, starts, min(end, starts + 2 * breadth)))
            merits, is_sound = self._try(boards, best.chain, ranges)
            sounds = np.where(is_sound, merits, 0.0)
            if sounds.max() > (sound.merit if sound else 0.0):
                sound = Scored(self._edited(best.chain, ranges, int(sounds.argmax())), sounds.max())
            if merits.max() < best.merit + _LEAST_GAIN:
                return best, sound
            best = Scored(self._edited(best.chain, ranges, int(merits.argmax())), merits.max())
        return None

    def _edited(self, chain: Chain, ranges: list[tuple[int, int, int, int]], number: int) -> Chain:
        (place, dropped, _, _), index = ranges[number // len(self.atlas.steps)], number % len(self.atlas.steps)
        step = step_at(self.atlas.steps, self.atlas.costs, index)
        new = self.atlas.chain(step.operand) if step.code == codes.OPERAND else (step,) * (step.code != codes.SAME)
        return (*chain[:place], *new, *chain[place + dropped :])

    def _covered(self, chain: Chain) -> Boards:
        atlas, covered = self.atlas, np.zeros_like(self.goal.boards[WANTED])
        made, same = np.zeros_like(atlas.pool[:1]), len(atlas.pool)
        self._try(self.goal.boards, chain, [(len(chain), 0, same, same + 1)], made)
        np.bitwise_or.at(covered, goal_rows(self.goal.tiles), made[0])
        return np.asarray(covered)

    def _try(
        self, boards: Boards, chain: Chain, ranges: list[tuple[int, int, int, int]], made: Boards | None = None
    ) -> tuple[Costs, Costs]:
        atlas, made = self.atlas, self.atlas.pool[:0] if made is None else made
        tried = (atlas.steps, atlas.costs, np.array(ranges, np.int32))
        links, costs = as_arrays(chain)
        results, work = edits(links, costs, *tried, atlas.pool, self.goal.tiles, boards, made)
        atlas.given.problem.meter.spend(work + 70)
        return results[::3], results[1::3]


def _count(board: Boards) -> int:
    return int.from_bytes(board.tobytes()).bit_count()
