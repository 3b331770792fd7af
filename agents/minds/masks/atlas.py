"""The demonstrations as one bitboard, and the masks on it that chains start from and take as operands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.minds.masks.edits import Boards, edits
from agents.minds.masks.steps import BLANK, EVERYTHING, ITSELF, MaskStep, basic_steps, step_cost
from agents.minds.rules.cell_table import CellTable
from agents.minds.rules.object_facts import object_facts
from agents.minds.rules.predicates import Costs, Kind, Predicates, pack
from agents.minds.search.problem import Problem
from agents.minds.search.segmentations import segmentations
from dsl import bitboards as codes
from dsl.bitboards import Board
from dsl.language.expression import INPUT, Argument, Expression, all_turned, call
from dsl.language.values import Mask
from dsl.ops import colours, forms, logic, masks
from dsl.perception.objects import COLOUR_COUNT, Objects, Table

Chain = tuple[MaskStep, ...]
THIS = call(masks.this_object, INPUT)
ROLES = tuple(call(role, INPUT) for role in (colours.commonest, colours.rarest, colours.second_commonest))

# The numbers below were set by hand, and checked only by what they solve of `dev-study`.

# Each base adds some forty steps to every edit, and each chosen set of objects two.
_MOST_BASES, _MOST_CHOICES = 7, 40
# The dearest fact by which objects are chosen.
_CHOICE_COST = 2.0


@dataclass(frozen=True, eq=False)
class Seed:
    expression: Expression
    cost: float
    board: Board


class Demonstrations:
    """Their rows end to end, and the seeds that they give: first the `bases`, and then `choices` of objects."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.table = problem, CellTable(problem)
        self.shapes = [output.shape for output in problem.outputs]
        self.starts = np.cumsum([0, *(height for height, _ in self.shapes)]).tolist()
        widths = np.repeat([width for _, width in self.shapes], np.diff(self.starts))
        self._row_starts = np.cumsum(widths) - widths
        self._bits = 1 << np.arange(self.table.cells) - np.repeat(self._row_starts, widths)

    def boards(self, cells: Mask) -> Boards:
        """From rows of the cell table."""
        self.problem.meter.spend(8 + cells.size / 300)
        return np.add.reduceat(cells[..., : self.table.cells] * self._bits, self._row_starts, axis=-1)

    def seed(self, expression: Expression, cost: float) -> list[Seed]:
        row = self.table.row(expression)
        return [] if row is None else [Seed(expression, cost, self.boards(row > 0))]

    @cached_property
    def bases(self) -> list[Seed]:
        seeds = self.seed(call(masks.all_cells, INPUT), 0.0) + self.seed(call(logic.equal, INPUT, 0), 0.3)
        others = self.seed(call(logic.coloured, INPUT), 0.3)
        named: list[tuple[Argument, float]] = [(colour, 1.0) for colour in self.problem.shared_colours[:4]]
        for colour, cost in (*named, *zip(ROLES, (1.3, 1.3, 2.0), strict=True)):
            others += self.seed(call(logic.equal, INPUT, colour), cost)
        distinct = {seed.board.tobytes(): seed for seed in reversed(others)}
        return [*seeds, *(seed for seed in others if distinct[seed.board.tobytes()] is seed)][:_MOST_BASES]

    @cached_property
    def choices(self) -> list[Seed]:
        """The cells of the objects that pass a simple test, which names no direction."""
        seeds = []
        for found in segmentations(self.problem.batch, ("pieces", "figures")):
            scenes, facts, rows = (self.problem.batch.values(found) or ())[: len(self.shapes)], [], []
            counts = [scene.count for scene in scenes]
            for known in object_facts(found):
                is_simple = known.kind is Kind.NUMBER and known.cost <= _CHOICE_COST
                if is_simple and len(set(all_turned(known.expression))) == 1:
                    values = self.problem.batch.values(known.expression)
                    facts += [known] * bool(values)
                    rows += (
                        [np.concatenate([*values[: len(scenes)], [-1] * (64 - sum(counts) % 64)])] if values else []
                    )
            table = np.array(rows, np.int32)
            used = pack(np.arange(table.shape[1]) < sum(counts))
            tests = Predicates(facts, table, np.arange(len(facts), dtype=np.int32)[:, np.newaxis], used)
            self.problem.meter.spend(tests.work + 15 * len(facts))
            kept = np.argsort(tests.costs, kind="stable")[: _MOST_CHOICES // 2]
            passes = np.unpackbits(tests.bits.T[kept].copy().view(np.uint8), axis=1, bitorder="little")
            firsts = np.cumsum([0, *counts])
            labels = [
                np.where(s.labels < 0, -1, s.labels + first) for s, first in zip(scenes, firsts, strict=False)
            ]
            for test, board in zip(
                kept.tolist(), self.boards(passes[:, self.table.flatten(labels)] > 0), strict=True
            ):
                expression = call(masks.cells_of, found, tests.expression(test))
                seeds.append(Seed(expression, 1.0 + tests.costs[test], board))
        return seeds


class Atlas:
    """A tile for each demonstration, or for each object that is `found` in it.

    The `pool` has the seeds, and then every distinct mask that is one step from a base. `steps` has a step that
    starts from each of those, and then all the others. Both parts have the cheapest first.
    """

    def __init__(self, given: Demonstrations, found: Expression | None) -> None:
        self.given, self.found = given, found
        self.cost = 1.5 if found else 0.0
        scenes = (found and given.problem.batch.values(found)) or ()
        # The demonstration of each tile, and its object.
        self.subjects = [
            (place, index)
            for place in range(len(given.shapes))
            for index in range(scenes[place].count if scenes else 1)
        ]
        places = np.array([place for place, _ in self.subjects])
        heights, widths = np.array(given.shapes)[places].T
        columns = (np.cumsum(heights) - heights, heights, widths, np.take(given.starts, places))
        self.tiles = np.column_stack(columns).astype(np.int32)
        self.rows = goal_rows(self.tiles)
        bases = [Seed(seed.expression, seed.cost, seed.board[self.rows]) for seed in given.bases]
        if scenes:
            weights = [1 << np.arange(width) for _, width in given.shapes]
            this = np.concatenate([(scenes[at].labels == index) @ weights[at] for at, index in self.subjects])
            others = call(masks.minus, call(logic.coloured, INPUT), THIS)
            marks = self._own_mark(scenes, this)
            bases[2:2] = [
                Seed(THIS, 0.0, this),
                Seed(others, 0.5, bases[EVERYTHING].board & ~bases[BLANK].board & ~this),
                *marks,
            ]
            bases = bases[: _MOST_BASES + len(marks)]
        complements = [
            Seed(call(logic.no, seed.expression), seed.cost + 0.3, bases[EVERYTHING].board & ~seed.board)
            for seed in bases[BLANK + 1 :]
        ]
        choices = [Seed(seed.expression, seed.cost, seed.board[self.rows]) for seed in given.choices]
        self._seeds = [*bases, *complements, *choices]
        self._fill_pool(len(bases))
        given.problem.meter.spend(1500 + 12 * len(places) + self.pool.size / 100)

    def _own_mark(self, scenes: Sequence[Objects], this: Board) -> list[Seed]:
        """Each object's cells of its rarest colour, where that is not all of them."""
        if all(scene.row(COLOUR_COUNT).max(initial=0) < 2 for scene in scenes):
            return []
        boards = {}
        for at, index in dict.fromkeys(self.subjects):
            grid = scenes[at].grid
            colour = masks.colour_under(grid, scenes[at].labels == index, "rarest")
            boards[at, index] = (grid == colour) @ (1 << np.arange(grid.shape[1]))
        self.given.problem.meter.spend(25 * len(boards))
        alike = call(logic.equal, INPUT, call(masks.colour_under, INPUT, THIS, "rarest"))
        return [
            Seed(
                call(logic.every, THIS, alike),
                0.8,
                this & np.concatenate([*map(boards.__getitem__, self.subjects)]),
            )
        ]

    def chain(self, place: int) -> Chain:
        """The one that makes this mask of the pool."""
        seed, step = self._recipes[place].tolist()
        start = MaskStep(codes.OPERAND, 0, seed, self._seeds[seed].cost)
        return (start,) if step < 0 else (start, step_at(*self._basic, step))

    def layer(self, chain: Chain, colour: Argument) -> Expression:
        layer = call(logic.where, self._expression(chain), colour)
        return call(forms.each_object, self.found, layer) if self.found else layer

    def _expression(self, chain: Chain) -> Expression:
        mask = self._seeds[chain[0].operand].expression
        for step in chain[1:]:
            mask = step.expression(
                mask, mask if step.operand == ITSELF else self._expression(self.chain(step.operand))
            )
        return mask

    def _fill_pool(self, bases: int) -> None:
        seeds, seed_costs = np.array([seed.board for seed in self._seeds]), np.array([s.cost for s in self._seeds])
        steps, costs = as_arrays(basic_steps(bases))
        self._basic = steps, costs = _cheapest_first(steps, costs + np.append(seed_costs, 0.0)[steps[:, 2]])
        boards, recipes = [seeds], [np.column_stack([np.arange(len(seeds)), np.full(len(seeds), -1)])]
        nothing, every = np.zeros((3, self.given.starts[-1]), np.int64), np.array([[1, 0, 0, len(steps)]], np.int32)
        for seed in range(bases):
            made, start = np.empty((len(steps), seeds.shape[1]), np.int64), as_arrays([(codes.OPERAND, 0, seed, 0)])
            results, work = edits(*start, steps, costs, every, seeds, self.tiles, nothing, made)
            self.given.problem.meter.spend(work + 30)
            new = np.flatnonzero(results[2::3])
            boards.append(made[: len(new)])
            recipes.append(np.column_stack([np.full(len(new), seed), new]))
        pool, made_by = np.concatenate(boards), np.concatenate(recipes)
        pool_costs = seed_costs[made_by[:, 0]] + np.append(costs, 0.0)[made_by[:, 1]]
        order = np.argsort(pool_costs, kind="stable")
        mixed = pool * (2 * np.arange(pool.shape[1]) + 0x2545F4914F6CDD1D)
        distinct = order[np.unique((mixed ^ mixed >> 29).sum(axis=1)[order], return_index=True)[1]]
        kept = np.union1d(distinct, np.arange(len(seeds)))
        self.pool, self._recipes = pool[kept], made_by[kept]
        self._list_steps(pool_costs[kept])

    def _list_steps(self, costs: Costs) -> None:
        def on_pool(code: int, cost: float, first: int = EVERYTHING + 1) -> tuple[Table, Costs]:
            places = np.arange(first, len(costs), dtype=np.int32)
            return np.column_stack([np.full_like(places, code), 0 * places, places]), costs[first:] + cost

        kinds = [as_arrays([(codes.SAME, 0, ITSELF, 0.0)]), self._basic]
        kinds += [on_pool(code, step_cost(code)) for code in (codes.AND, codes.MINUS)]
        others = _cheapest_first(*map(np.concatenate, zip(*kinds, strict=True)))
        starts = _cheapest_first(*on_pool(codes.OPERAND, 0.0, EVERYTHING))
        self.steps, self.costs = np.concatenate([starts[0], others[0]]), np.append(starts[1], others[1])


def goal_rows(tiles: Table) -> Table:
    """For each row of the atlas, the goal's row."""
    starts, heights, _, goal_starts = tiles.T
    return np.asarray(np.arange(heights.sum()) + np.repeat(goal_starts - starts, heights))


def as_arrays(steps: Sequence[tuple[int, int, int, float]]) -> tuple[Table, Costs]:
    table = np.array(steps, np.float64).reshape(-1, 4)
    return table[:, :3].astype(np.int32), table[:, 3].copy()


def step_at(steps: Table, costs: Costs, index: int) -> MaskStep:
    code, directions, operand = steps[index].tolist()
    return MaskStep(code, directions, operand, float(costs[index]))


def _cheapest_first(steps: Table, costs: Costs) -> tuple[Table, Costs]:
    order = np.argsort(costs, kind="stable")
    return steps[order], costs[order]
