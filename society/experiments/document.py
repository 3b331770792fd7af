"""The tables of a protocol's TOML file. docs/experiments.md describes them."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from agents.upbringing import Seed
from chain.market import DEFAULT_MAX_SEATS
from chain.rules import DEFAULT_RULES
from protocols.values import Name
from society.results.measures import MEASURES, Direction, Measure, reported_cost
from society.runs.roster import Window

MAX_SEEDS = 100

Seeds = Annotated[tuple[Seed, ...], Meta(max_length=MAX_SEEDS)]
# Those in `MEASURES`, and a cost that agents report.
MeasureName = Literal[
    "solved", "by_generator", "aliases", "no_bid", "paid", "slashed", "hires", "reputation",
    "earned", "concentration", "calibration", "cpu_seconds", "work", "cost",
]  # fmt: skip


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Draw(_Table, frozen=True, kw_only=True):
    """With `seeds`, the tasks are drawn and run once with each, and the runs are pooled."""

    tasks: str
    limit: int | None = None
    seed: Seed | None = None
    seeds: Seeds = ()
    families: tuple[str, ...] = ()


class Evolve(_Table, frozen=True, kw_only=True):
    """How an arm's society evolves before it is run, once with each of the `seeds`.

    As the `control_of` another arm, it has that one's births and deaths, but their agents are drawn at random.
    """

    tasks: str
    families: tuple[str, ...] = ()
    rounds: int | None = None
    seeds: Annotated[tuple[Seed, ...], Meta(min_length=1, max_length=MAX_SEEDS)] = (0,)
    population: int | None = None
    endowment: float | None = None
    rules: str = DEFAULT_RULES
    control_of: str = ""


class Arm(_Table, frozen=True, kw_only=True):
    """Either `society` or `agents`. With no `draws`, it runs on all of them. `set` holds a variation."""

    society: str = ""
    agents: Annotated[tuple[Name, ...], Meta(max_length=DEFAULT_MAX_SEATS)] = ()
    draws: tuple[str, ...] = ()
    budget: str | float = "fast"
    rules: str = DEFAULT_RULES
    allocation: str | None = None
    reserve: float | None = None
    offers: str | None = None
    blind: bool = True
    window: Window | None = None
    learn: bool = False
    skills: str = ""
    plugins: tuple[str, ...] = ()
    set: dict[str, Any] = {}
    evolve: Evolve | None = None


class Published(_Table, frozen=True, kw_only=True):
    """Another study's result for the same contrast. `first` and `other` are tasks solved."""

    first: float
    other: float
    difference_pp: float
    low: float
    high: float


class Contrast(_Table, frozen=True, kw_only=True):
    """A measure of the `first` arm, less that of the `other`; with several others, of the best of them.

    `agent` narrows both sides to one agent or group, unless there is an `other_agent` for the other side.
    """

    name: str
    draw: str
    first: str
    other: str | Annotated[tuple[str, ...], Meta(min_length=1)] = ""
    measure: MeasureName = "solved"
    cost: str = ""
    agent: str = ""
    other_agent: str = ""
    expect: Direction | None = None
    family: str = ""
    primary: bool = False
    published: Published | None = None

    @property
    def rivals(self) -> tuple[str, ...]:
        return (self.other or self.first,) if isinstance(self.other, str) else self.other

    @property
    def rival_agent(self) -> str:
        return self.other_agent or self.agent


class Figure(_Table, frozen=True, kw_only=True):
    """A measure of one arm, for all its agents or for one."""

    name: str
    draw: str
    arm: str
    measure: MeasureName
    cost: str = ""
    agent: str = ""
    family: str = ""
    published: float | None = None


def measure_of(question: Contrast | Figure) -> Measure:
    return reported_cost(question.cost) if question.measure == "cost" else MEASURES[question.measure]


class Document(_Table, frozen=True, kw_only=True):
    version: Literal[1] = 1
    title: str = ""
    seeds: Seeds = ()
    plugins: tuple[str, ...] = ()
    draw: dict[Name, Any]
    upbringing: dict[Name, dict[str, Any]] = {}
    arm: dict[Name, Any]
    contrast: Annotated[tuple[Contrast, ...], Meta(min_length=1)]
    figure: tuple[Figure, ...] = ()
