"""The tables of a protocol's TOML file. docs/experiments.md describes them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from agents.upbringing import Seed
from chain.market import DEFAULT_MAX_SEATS
from chain.rules import DEFAULT_RULES
from protocols.values import Name
from society.runs.roster import Window

MAX_SEEDS = 100

Measure = Literal["solved", "by_generator", "aliases", "no_bid", "paid", "slashed", "hires", "reputation"]


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Draw(_Table, frozen=True, kw_only=True):
    tasks: str
    limit: int | None = None
    seed: Seed = 0
    families: tuple[str, ...] = ()


class Arm(_Table, frozen=True, kw_only=True):
    """Either `society` or `agents`. With no `draws`, it runs on all of them."""

    society: str = ""
    agents: Annotated[tuple[Name, ...], Meta(max_length=DEFAULT_MAX_SEATS)] = ()
    draws: tuple[str, ...] = ()
    budget: str | float = "fast"
    rules: str = DEFAULT_RULES
    blind: bool = True
    window: Window | None = None
    learn: bool = False
    skills: str = ""


class Published(_Table, frozen=True, kw_only=True):
    """Another study's result for the same contrast. `first` and `other` are tasks solved."""

    first: float
    other: float
    difference_pp: float
    low: float
    high: float


class Contrast(_Table, frozen=True, kw_only=True):
    """With several `other` arms, the best of them."""

    name: str
    draw: str
    first: str
    other: str | Annotated[tuple[str, ...], Meta(min_length=1)]
    family: str = ""
    primary: bool = False
    published: Published | None = None

    @property
    def rivals(self) -> tuple[str, ...]:
        return (self.other,) if isinstance(self.other, str) else self.other


class Figure(_Table, frozen=True, kw_only=True):
    """A count from one arm, for all its agents or for one."""

    name: str
    draw: str
    arm: str
    measure: Measure
    agent: str = ""
    family: str = ""
    published: float | None = None


class Document(_Table, frozen=True, kw_only=True):
    version: Literal[1] = 1
    title: str = ""
    seeds: Annotated[tuple[Seed, ...], Meta(max_length=MAX_SEEDS)] = ()
    draw: dict[Name, Any]
    upbringing: dict[Name, dict[str, Any]] = {}
    arm: dict[Name, Any]
    contrast: Annotated[tuple[Contrast, ...], Meta(min_length=1)]
    figure: tuple[Figure, ...] = ()
