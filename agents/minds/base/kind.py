"""What a mind tells the registry about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from agents.learning.mlp import Weights
from agents.minds.skills.library import Library
from agents.solver import ShowProgress, Solver
from agents.upbringing import Upbringing
from dsl.inputs import read_toml

Schema = TypeVar("Schema", bound=Upbringing)


@dataclass(frozen=True)
class BuiltIn:
    """An upbringing file that users can ask for by `name`. With no file, it is the mind of that name as it comes.

    `weights` are those shipped for its curriculum. It is a member of the built-in `society`, if it names one, from
    a budget of `least_budget_seconds`. With a `hand_set_share`, its mind is in the `hand-set` society too.

    `released_keys` are those in which its curriculum differed at the release. Stored runs hold that curriculum, and
    they too get the shipped weights, since raising them would take many minutes.
    """

    name: str
    file: Path | None
    weights: Path | None = None
    society: str = ""
    least_budget_seconds: float = 0.0
    hand_set_share: int = 0
    released_keys: tuple[tuple[str, int], ...] = ()

    def table(self) -> dict[str, Any]:
        return read_toml(self.file) if self.file else {"mind": self.name}


@dataclass(frozen=True)
class MindKind(Generic[Schema]):
    """A mind's `schema` of upbringing, whose tag is its name, and how to `build` a solver from such an upbringing.

    If the schema is a `Learner`, `train` raises its curriculum's weights on so many processes. A mind that
    `searches` the grid language can be in an ensemble. Every command loads every kind, so the functions import what
    is costly, such as Numba, only when they are called.
    """

    schema: type[Schema]
    build: Callable[[Schema, Weights, Library, ShowProgress], Solver]
    train: Callable[[Schema, int, ShowProgress], Weights] | None = None
    built_in: tuple[BuiltIn, ...] = ()
    searches: bool = False

    @property
    def name(self) -> str:
        return str(self.schema.__struct_config__.tag)
