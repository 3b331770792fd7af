"""Episodes: three demonstrations of one rule and a few unseen pairs, laid out once and kept on disk.

The canvas and the colours' roles are chosen with all of an episode's pairs in view. That favours no design over
another, but an episode's score is not the solver's.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from safetensors.numpy import load_file, save

from agents.core.adapted_model import AdaptedModel
from agents.core.augmented import AugmentedExample, Dataset, lay_out
from agents.core.canvases import find_canvases
from agents.core.channels import channel_table
from agents.core.meta_weights import MetaWeights
from agents.core.test_time_training import Scheduler
from agents.core.upbringing import Methods
from dsl.inputs import read_json, reading
from dsl.language.evaluation import Meter, OutOfWorkError
from dsl.language.values import TURNS
from dsl.named_sets import learnable_tasks
from dsl.pairs import Pair, fitting_pairs, parse_pair
from dsl.task import Puzzle
from protocols.storage import write_atomically

# The numbers below were set by hand, and no measurement of any one of them is on record.

SHOWN = 3
# The unseen pairs: at most so many, and past the first two, only while they stay within so many cells.
_UNSEEN = 4
_UNSEEN_CELLS = 1200
_PREPARING_WORK = 1e6
# One task in so many is kept out of every raising.
_KEPT_OUT_OF = 3
_ARRAYS = ("own", "wanted", "links", "plain", "codes", "channels", "sources", "source_numbers")


def is_kept_out(task_id: str) -> bool:
    """By the task, so that no draw or generator of a rule is on both sides."""
    return hashlib.sha256(f"core {task_id}".encode()).digest()[0] % _KEPT_OUT_OF == 0


def pair_files(folder: Path, kept_out: bool) -> list[Path]:
    """Only those of tasks that may be learned from."""
    allowed = {task.id for task in learnable_tasks()}
    return [
        path
        for path in sorted(folder.glob("*.json"))
        if path.stem in allowed and is_kept_out(path.stem) == kept_out
    ]


@dataclass(frozen=True)
class Episode:
    """One seeded draw from a file of pairs. The `cache` must be emptied when the pairs or the facts change."""

    file: Path
    draw: int
    cache: Path

    @property
    def name(self) -> str:
        return f"{self.file.parent.name}-{self.file.stem}-{self.draw}"

    def rng(self, seed: int = 0) -> Generator:
        return np.random.default_rng([seed, *hashlib.sha256(self.name.encode()).digest()[:8]])

    def pairs(self) -> list[Pair]:
        """The demonstrations, then the unseen pairs."""
        with reading(self.file):
            listed = fitting_pairs(read_json(self.file))
            drawn = (listed[index] for index in self.rng().permutation(len(listed))[: SHOWN + _UNSEEN])
            pairs = [parse_pair(pair, place) for place, pair in drawn]
        cells = np.cumsum([after.size for _, after in pairs[SHOWN:]])
        return pairs[: SHOWN + max(2, int((cells <= _UNSEEN_CELLS).sum()))]

    def data(self) -> Dataset | None:
        """Upright, on the likeliest canvas, if the core has one."""
        if not (path := self.cache / f"{self.name}.safetensors").exists():
            self.cache.mkdir(parents=True, exist_ok=True)
            data = self._laid_out()
            write_atomically(path, save({name: getattr(data, name) for name in _ARRAYS} if data else {}))
        if not (arrays := load_file(path)):
            return None
        each = np.split(np.arange(len(arrays["own"])), np.flatnonzero(arrays["links"][:, -1] == 0)[1:])
        return Dataset(SHOWN, [[AugmentedExample(cells, cells - cells[0])] for cells in each], **arrays)

    def _laid_out(self) -> Dataset | None:
        pairs = self.pairs()
        try:
            canvas = next(find_canvases(Puzzle(tuple(pairs), ()), Meter(_PREPARING_WORK)), None)
        except OutOfWorkError:
            return None
        if not canvas or len(pairs) <= SHOWN:
            return None
        return lay_out(canvas, TURNS[:1], channel_table().channel_prices, Meter(), len(pairs) - SHOWN)


def usable(episodes: Sequence[Episode]) -> Iterator[tuple[Episode, Dataset]]:
    return ((episode, data) for episode in episodes if (data := episode.data()))


def unseen(data: Dataset) -> range:
    return range(data.demonstrations, len(data.examples))


def fitted(
    meta_weights: MetaWeights, data: Dataset, rng: Generator, kind: type[AdaptedModel] = AdaptedModel
) -> AdaptedModel:
    """As the solver's first fit is."""
    model, shown = kind(meta_weights, data, rng, Meter(), facts=True), list(range(data.demonstrations))
    Scheduler(meta_weights, Methods()).fit(model, shown, shown[-1])
    return model


def marks(model: AdaptedModel) -> tuple[float, float]:
    """The share of the unseen pairs that it draws right, and their mean log(1 + loss)."""
    losses, right = zip(*(model.evaluate(example) for example in unseen(model.data)), strict=True)
    return float(np.mean(right)), float(np.log1p(losses).mean())
