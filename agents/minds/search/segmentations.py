"""The distinct ways of cutting a problem's inputs into objects."""

from collections.abc import Iterable, Iterator

from dsl.language.evaluation import Batch
from dsl.language.expression import INPUT, Expression, call
from dsl.ops import objects as ops


def segmentations(batch: Batch, choices: Iterable[str | Expression]) -> Iterator[Expression]:
    """Those that apply to every input, less any that cuts them as an earlier one does. A name cuts `input`."""
    seen = set()
    for choice in choices:
        expression = call(ops.objects, INPUT, choice) if isinstance(choice, str) else choice
        found = batch.values(expression)
        if found and any(each.count for each in found):
            labels = tuple(each.labels.tobytes() for each in found)
            if labels not in seen:
                seen.add(labels)
                yield expression
