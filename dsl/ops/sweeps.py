"""A rule that is applied to the cells in order, so that each sees what became of those before it."""

from __future__ import annotations

import numpy as np

from dsl.language.evaluation import Batch, Values
from dsl.language.expression import FORMS, Expression, Family
from dsl.language.types import MAX_WORKING_SIDE, Type, any_of

operation = Family(FORMS).operation


@operation(cost=1.5, accepts={"order": any_of(Type.FIELD)})
def sweep(batch: Batch, order: Expression, step: Expression) -> Values | None:
    """The step decides the cells numbered 0, then on that result those numbered 1, and so on."""
    fields = batch.values(order)
    if not fields or any(field.shape != grid.shape for field, grid in zip(fields, batch.inputs, strict=True)):
        return None
    for turn in range(min(max(int(field.max()) for field in fields), MAX_WORKING_SIDE) + 1):
        stepped = batch.values(step)
        if not stepped or any(new.shape != field.shape for new, field in zip(stepped, fields, strict=True)):
            return None
        batch.meter.spend(8 * len(fields))
        news = [
            (field == turn) & (new != old) for field, new, old in zip(fields, stepped, batch.inputs, strict=True)
        ]
        if any(each.any() for each in news):
            batch = batch.with_inputs(list(map(np.where, news, stepped, batch.inputs)))
    return batch.inputs
