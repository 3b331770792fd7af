"""Pictures that the outputs show around objects of any size, whichever way they face.

Around an anchor, the rows and the columns each fall into a few zones. For every anchor of every object, two matrix
products count the colours that the outputs want in each pair of zones. A picture then has an ink wherever the
objects of some group all want that ink.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.minds.objects.likenesses import staying
from agents.minds.objects.lists import learn
from agents.minds.objects.rules import ActionTable
from agents.minds.objects.scene import Scene
from agents.minds.objects.scenes import scenes_of
from agents.minds.rules.cell_table import CellTable
from agents.minds.search.problem import Finding, Problem
from dsl.language.expression import INPUT, Expression, call
from dsl.language.values import CLEAR, DOWN, Choice
from dsl.ops import motions, quantities, relations
from dsl.ops.motifs import INKS, ZONE_ROWS, ZONES, anchor_boxes, decoration, ink_colours, zones_of
from dsl.ops.placements import survey
from dsl.perception.objects import MAIN, SIZE, SQUARE

# The numbers below were set by hand, and no measurement of any one of them is on record.

_SEGMENTATIONS = ("figures", "pieces", "clusters")
# Decorations of more objects in all the demonstrations run into each other, and are slow to count.
_MAX_OBJECTS = 45
# How many kinds of partner are tried, and how many pictures are then judged.
_PARTNERS = 6
_SHORTLIST = 6
# A picture must explain this share of the changes. Its cost grows with each ink that is not a mirror image's.
_LEAST_SHARE = 0.2
_PICTURE_COST, _INK_COST = 2.5, 0.45
_MOST_COST, _RULE_COST = 40.0, 5.0
# An object's own colours go before a fixed one that agrees with them.
_PREFERENCES = np.array([*[1.0] * CLEAR, 1.03, 1.02, 1.01], np.float32)


class _Anchor(NamedTuple):
    partners: Expression
    headings: Expression
    name: str
    cost: float


def decoration_rules(problem: Problem) -> Iterator[Finding]:
    if not problem.keeps_size:
        return
    table = CellTable(problem)
    for scene in scenes_of(problem, _SEGMENTATIONS):
        if 1 < scene.total <= _MAX_OBJECTS and (
            actions := list(_decorations(scene, int(table.unlike(INPUT).sum())))
        ):
            sources = [ActionTable(scene, table, actions), staying(scene, table)]
            yield from learn(table, sources, [INPUT], _MOST_COST, _RULE_COST)


def _anchors(scene: Scene) -> list[_Anchor]:
    found = scene.found
    alone = call(quantities.itself, found)
    pointers = scene.distinct(
        [call(motions.all_go, found, DOWN), *(call(motions.pointing, found, name) for name in motions.POINTERS)]
    )
    anchors = [
        _Anchor(alone, headings, name, 0.8 * bool(rank) + 0.5 * (name == "mark"))
        for (rank, headings), name in product(enumerate(pointers), ("box", "mark"))
    ]
    for partners, name in product(scene.partners[:_PARTNERS], ("box", "gap")):
        anchors.append(
            _Anchor(partners, call(relations.toward, found, partners), name, 1.5 + 0.3 * (name == "gap"))
        )
    return anchors


def _decorations(scene: Scene, changes: int) -> Iterator[tuple[Expression, float]]:
    """The pictures that explain most for their cost."""
    anchors, (fixes, harms) = _counts(scene)
    if not anchors:
        return
    groups = _groups(scene, fixes)
    # For each anchor and group, by zones and ink: the cells fixed, the cells harmed, and the objects that fix any.
    totals = np.stack([groups @ each.reshape(*each.shape[:2], -1) for each in (fixes, harms, np.minimum(fixes, 1))])
    totals = totals.reshape(3, -1, ZONES, ZONES * len(INKS))
    scene.problem.meter.spend(200 + fixes.size / 250 + totals.size / 300)
    sound = (totals[0] * (totals[1] == 0)).reshape(len(totals[0]), -1, len(INKS)).max(axis=2).sum(axis=1)
    options = []
    for index in np.argsort(-sound, kind="stable")[: 2 * _SHORTLIST].tolist():
        anchor = anchors[index // len(groups)]
        for side in ZONE_ROWS if sound[index] >= _LEAST_SHARE * changes else ():
            picture, gain, cost = _picture(totals[:, index].reshape(3, ZONES, ZONES, -1), side)
            scene.problem.meter.spend(110)
            if gain >= _LEAST_SHARE * changes:
                options.append((min(gain, changes) / (cost + anchor.cost + 3 * _RULE_COST), anchor, picture, cost))
    for _, anchor, picture, cost in sorted(dict.fromkeys(options), key=lambda option: -option[0])[:_SHORTLIST]:
        yield (
            call(decoration, scene.found, anchor.partners, anchor.headings, anchor.name, picture),
            cost + anchor.cost,
        )


def _picture(totals: NDArray[np.float32], side: int) -> tuple[str, float, float]:
    """With the cells that it fixes, and its cost."""
    merged = np.eye(side, dtype=np.float32)[ZONE_ROWS[side]]
    fixes, harms, takers = merged.T @ totals.transpose(0, 3, 1, 2) @ merged
    gains = fixes * (harms == 0) * (takers > 1)
    codes = np.where(gains.any(axis=0), (gains * _PREFERENCES[:, np.newaxis, np.newaxis]).argmax(axis=0), -1)
    mirrors = sum(np.array_equal(codes, image) for image in (codes[::-1], codes[:, ::-1], codes.T))
    cost = _PICTURE_COST + (side - 9) / 8 + _INK_COST * np.count_nonzero(codes >= 0) / 2**mirrors
    return (
        ";".join("".join((INKS + ".")[code] for code in row) for row in codes.tolist()),
        float(gains.max(axis=0).sum()),
        cost,
    )


def _groups(scene: Scene, fixes: NDArray[np.float32]) -> NDArray[np.float32]:
    """Sets of objects that may share a picture, as rows of 0 and 1."""
    table = scene.joined.table[:, : scene.total]
    is_busy = fixes[0, :, 3:-3, 3:-3].sum(axis=(1, 2, 3)) > 0
    groups: list[Choice] = [
        table[SIZE] > 0,
        is_busy,
        table[SIZE] == 1,
        table[SIZE] > 1,
        (table[SIZE] > 1) & (table[SQUARE] > 0),
    ]
    groups += [table[MAIN] == colour for colour in dict.fromkeys(table[MAIN].tolist())]
    distinct = {group.tobytes(): group for group in groups if group.sum() > 1}
    return np.array([*distinct.values()], np.float32)


def _counts(scene: Scene) -> tuple[list[_Anchor], NDArray[np.float32]]:
    """The anchors that the objects have. For each of those, each object, each zone along and across, and each ink:
    the cells that it would fix, and those that it would harm. A cell of the input that stays may hide an ink."""
    problem, joined, total = scene.problem, scene.joined, scene.total
    table = joined.table[:, :total]
    surveyed = np.concatenate(
        [survey(each.grid, each.labels, each.table) for each in scene.objects[: len(scene.counts)]], axis=1
    )
    anchors, parts = [], []
    for anchor in _anchors(scene):
        partners, headings = joined[anchor.partners][:total], joined[anchor.headings][:total]
        boxes, has = anchor_boxes(table, surveyed, partners, headings, anchor.name)
        problem.meter.spend(35)
        if has.sum() > 1:
            anchors.append(anchor)
            parts.append((boxes.T, headings, ink_colours(table, partners)[:, :-1], has))
    counts = np.zeros((2, len(anchors), total, ZONES, ZONES, len(INKS)), np.float32)
    if not anchors:
        return anchors, counts
    boxes, headings, inks, has = (np.array(each) for each in zip(*parts, strict=True))
    for before, after, end, count in zip(
        problem.inputs, problem.outputs, joined.ends.tolist(), scene.counts, strict=False
    ):
        own, wants = np.s_[:, end - count : end], after[..., np.newaxis] == np.arange(CLEAR + 1)
        is_changed = (before != after)[..., np.newaxis]
        planes = np.array([wants & is_changed, ~wants & (is_changed | (before == 0)[..., np.newaxis])], np.float32)
        planes[..., CLEAR] = 0
        ways = headings[own].reshape(-1, 2)
        rows, columns = (
            np.eye(ZONES, dtype=np.float32)[zones_of(boxes[own].reshape(-1, 4).T, ways, axis, size)].transpose(
                0, 2, 1
            )
            for axis, size in enumerate(before.shape)
        )
        by_row = rows.reshape(-1, len(before)) @ planes.reshape(2, len(before), -1)
        sums = columns[:, np.newaxis] @ by_row.reshape(2, len(ways), ZONES, before.shape[1], CLEAR + 1)
        sums[:, ways[:, 0] == 0] = sums[:, ways[:, 0] == 0].swapaxes(2, 3)
        colours = np.where(has[own].reshape(-1, 1), inks[own].reshape(-1, len(INKS)), CLEAR)
        inked = sums.reshape(2, len(ways), ZONES**2, CLEAR + 1) @ np.eye(CLEAR + 1, dtype=np.float32)[
            colours
        ].swapaxes(1, 2)
        counts[:, :, end - count : end] = inked.reshape(2, len(anchors), count, ZONES, ZONES, len(INKS))
        problem.meter.spend(250 + len(ways) * (8 + before.size / 40))
    return anchors, counts
