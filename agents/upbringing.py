"""What every upbringing has: which mind an agent has, what it was raised on, and what it charges.

Each mind declares its own keys in a subclass of `Upbringing`. `agents.registry` knows them all, and reads the
files. The order of a class's fields is stored, in the hashes of frozen protocols.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta, Struct, UnsetType, structs

from protocols.codec import to_json, to_plain

BUILT_IN_FOLDER = Path(__file__).with_name("upbringings")
DEFAULT_PRICE_BPS = 5000
# The `start_from` that stands for the weights which ship for the mind.
SHIPPED = "shipped"

Chance = Annotated[float, Meta(ge=0, le=1)]
Seed = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Share = Annotated[int, Meta(ge=1, le=1000)]
Weight = Annotated[int, Meta(ge=0, le=1000)]
# A study's records are all held in memory. The limit is a guess.
TaskCount = Annotated[int, Meta(ge=1, le=10_000)]
# It is stored only where it is given, so that upbringings without it keep their hashes.
NameOrPath = Annotated[str, Meta(min_length=1)] | UnsetType
Sources = Annotated[tuple[Annotated[str, Meta(min_length=1)], ...], Meta(min_length=1, max_length=100)] | NameOrPath
# An upbringing with every key filled in, as plain data. Code that knows no mind stores it and passes it on so.
PlainUpbringing = dict[str, Any]


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of an upbringing file."""


class Shares(Table, frozen=True, kw_only=True):
    """A table that gives each of several things a share."""

    def shares(self) -> dict[str, int]:
        return {name: share for name, share in structs.asdict(self).items() if share}


class Upbringing(Table, frozen=True, kw_only=True, tag_field="mind"):
    """An upbringing file. A subclass's tag is its mind's name.

    `share` is its default weight in a roster's split of the budget. Only `paper` rules have a price.
    """

    version: Literal[1] = 1
    share: Weight = 0
    price_bps: Annotated[int, Meta(ge=1, le=10_000)] = DEFAULT_PRICE_BPS

    @property
    def mind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def is_stateless(self) -> bool:
        """Whether each job is one step that depends on no other, so that any process can do it."""
        return True

    def plain(self) -> PlainUpbringing:
        return dict(to_plain(self))


class Learner(Upbringing, frozen=True, kw_only=True):
    """The upbringing of a mind with weights.

    A subclass has a `curriculum` with a `seed`, and a path of `weights`. The curriculum may have `tasks` and
    `start_from`, each a name or a path; `tasks` may also be several. Once it is read, its paths are absolute.
    """

    # As fields here, they would come before each subclass's own.
    if TYPE_CHECKING:
        curriculum: Any = None
        weights: str = ""


def with_seed(upbringing: Upbringing, seed: int) -> Upbringing:
    """The same upbringing under another training seed, if it learns anything."""
    if not isinstance(upbringing, Learner) or not upbringing.curriculum:
        return upbringing
    return structs.replace(upbringing, curriculum=structs.replace(upbringing.curriculum, seed=seed))


def with_paths(upbringing: PlainUpbringing, change: Callable[[str], str]) -> PlainUpbringing:
    """With a change to each path that it holds."""
    changed = dict(upbringing)
    if isinstance(weights := upbringing.get("weights"), str):
        changed["weights"] = change(weights)
    if isinstance(curriculum := upbringing.get("curriculum"), dict):
        keys = curriculum.keys() & {"tasks", "start_from"}
        changed["curriculum"] = curriculum | {key: _with_change(curriculum[key], change) for key in keys}
    return changed


def _with_change(given: object, change: Callable[[str], str]) -> object:
    if isinstance(given, list | tuple):
        return [_with_change(each, change) for each in given]
    return change(given) if isinstance(given, str) and Path(given).is_absolute() else given


def sources_of(curriculum: object) -> tuple[str, ...]:
    """What its `tasks` names."""
    tasks = getattr(curriculum, "tasks", None) or ()
    return (tasks,) if isinstance(tasks, str) else tuple(tasks)


def without_folders(upbringing: PlainUpbringing) -> PlainUpbringing:
    """For journals and weights files, which are shared."""
    return with_paths(upbringing, lambda path: Path(path).name)


def described(upbringing: PlainUpbringing, plugins: Sequence[tuple[str, str]] = ()) -> str:
    """As JSON for the journal, which is shared, so without any folder. Each plug-in is a name and a hash."""
    if plugins:
        upbringing = upbringing | {"plugins": [{"name": name, "sha256": sha256} for name, sha256 in plugins]}
    return to_json(without_folders(upbringing))
