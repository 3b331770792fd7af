"""The upbringing file: which mind an agent has, what it was raised on, and what it charges."""

from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args

from msgspec import Meta, Struct, structs

from dsl.inputs import InputError, brief, checked, inside, read_toml
from dsl.paper.operations import OPERATIONS, Family
from protocols.codec import to_json
from protocols.values import Name

BUILT_IN_FOLDER = Path(__file__).with_name("upbringings")
ArcMind = Literal["cells", "composer", "objects", "patterns"]
ARC_MINDS: tuple[ArcMind, ...] = get_args(ArcMind)
PAPER_LEARNERS = ("geo", "colour", "object", "mixed", "noisy")
BUILT_IN = (*ARC_MINDS, "core", *PAPER_LEARNERS)
DEFAULT_PRICE_BPS = 5000

Chance = Annotated[float, Meta(ge=0, le=1)]
Seed = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Share = Annotated[int, Meta(ge=1, le=1000)]
Weight = Annotated[int, Meta(ge=0, le=1000)]
Programs = Annotated[int, Meta(ge=1, le=1000)]


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class _Upbringing(_Table, frozen=True, kw_only=True, tag_field="mind"):
    """`share` is its default weight in a roster's split of the budget. Only `paper` rules have a price."""

    version: Literal[1] = 1
    share: Weight = 0
    price_bps: Annotated[int, Meta(ge=1, le=10_000)] = DEFAULT_PRICE_BPS

    @property
    def mind(self) -> str:
        return str(self.__struct_config__.tag)


class PaperCurriculum(_Table, frozen=True, kw_only=True):
    """With no `family`, all 16 operations. `label_noise` is the chance that a label names another operation."""

    family: Family | None = None
    seed: Seed = 0
    rows: Annotated[int, Meta(ge=1, le=1_000_000)] = 1600
    epochs: Annotated[int, Meta(ge=0, le=1000)] = 6
    label_noise: Chance = 0.0
    shuffled: bool = False
    residuals: bool = False


class Paper(_Upbringing, frozen=True, kw_only=True, tag="paper"):
    confidence: Chance = 0.74
    beam: Annotated[int, Meta(ge=1, le=len(OPERATIONS))] = 6
    programs: Programs = 48
    curiosity: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    hires: bool = False
    curriculum: PaperCurriculum = PaperCurriculum()
    weights: str = ""


class Catalogue(_Upbringing, frozen=True, kw_only=True, tag="catalogue"):
    family: Family
    confidence: Chance
    programs: Programs = 48


class Mapfit(_Upbringing, frozen=True, kw_only=True, tag="mapfit"):
    confidence: Chance


class _Shares(_Table, frozen=True, kw_only=True):
    def shares(self) -> dict[str, int]:
        return {name: share for name, share in structs.asdict(self).items() if share}


class Topics(_Shares, frozen=True, kw_only=True):
    """Each one's share of the practice. All but the first two are families of generated tasks."""

    solved: Weight = 0
    by_products: Weight = 0
    whole: Weight = 0
    cell: Weight = 0
    object: Weight = 0
    relay: Weight = 0
    chain: Weight = 0
    habit: Weight = 0


class ArcCurriculum(_Table, frozen=True, kw_only=True):
    """docs/learning.md describes these."""

    seed: Seed = 0
    study_tasks: Annotated[int, Meta(ge=1, le=1000)] = 1000
    study_work: Annotated[int, Meta(ge=1, le=100_000_000)] = 800_000
    topics: Topics = Topics(solved=2, by_products=1)
    rounds: Annotated[int, Meta(ge=0, le=5000)] = 300
    width: Annotated[int, Meta(ge=1, le=1024)] = 96
    changed_problems: Chance = 0.2
    curious: bool = False
    shuffled: bool = False


class Arc(_Upbringing, frozen=True, kw_only=True):
    """With no `curriculum` or `weights`, the mind's order and trust are the hand-set ones.

    `helpers` are the agents that it may hire, the preferred first, for `hire_share` of its work.
    """

    share: Share = 1
    helpers: tuple[Name, ...] = ()
    hire_share: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    curiosity: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    least_chance: Chance = 0.0
    curriculum: ArcCurriculum | None = None
    weights: str = ""


class Cells(Arc, frozen=True, tag="cells"):
    pass


class Composer(Arc, frozen=True, tag="composer"):
    pass


class Objects(Arc, frozen=True, tag="objects"):
    pass


class Patterns(Arc, frozen=True, tag="patterns"):
    pass


class Exercises(_Shares, frozen=True, kw_only=True):
    """Each one's share of the core's training steps."""

    predict: Share = 7
    model_inputs: Weight = 1
    verify: Weight = 1
    choose: Weight = 1


class CoreCurriculum(_Table, frozen=True, kw_only=True):
    """docs/core.md describes these, and the methods."""

    seed: Seed = 0
    width: Annotated[int, Meta(ge=8, le=1600)] = 16
    steps: Annotated[int, Meta(ge=1, le=64)] = 3
    episodes: Annotated[int, Meta(ge=0, le=10_000_000)] = 6000
    study_tasks: Annotated[int, Meta(ge=1, le=1000)] = 1000
    generated: Chance = 0.2
    changed_problems: Chance = 0.2
    exercises: Exercises = Exercises()


class Methods(_Table, frozen=True, kw_only=True):
    test_time_training: bool = True
    facts: bool = True
    voting: bool = True
    soft_masking: bool = False
    most_visited: bool = False
    depth_first: bool = False
    product_of_experts: bool = True
    verifier: bool = False


class Core(_Upbringing, frozen=True, kw_only=True, tag="core"):
    share: Share = 1
    methods: Methods = Methods()
    curriculum: CoreCurriculum = CoreCurriculum()
    weights: str = ""


class Ensemble(_Upbringing, frozen=True, kw_only=True, tag="ensemble"):
    """Built-in minds in one process, each with its share of the work."""

    share: Share = 1
    members: Annotated[tuple[ArcMind, ...], Meta(min_length=1, max_length=len(ARC_MINDS))] = ARC_MINDS


Upbringing = Paper | Catalogue | Mapfit | Cells | Composer | Objects | Patterns | Core | Ensemble
Learner = Paper | Arc | Core


def load_upbringing(name: str, folder: Path = Path()) -> Upbringing:
    """A built-in one, or a file whose path starts from `folder`."""
    path = _built_in(name) if name in BUILT_IN else folder / name
    if not name or not path.is_file():
        raise InputError(f"no upbringing {brief(name)}: give a TOML file, or one of {', '.join(BUILT_IN)}")
    with inside(name):
        return parse_upbringing(read_toml(path), path.parent)


def parse_upbringing(table: dict[str, Any], folder: Path = Path()) -> Upbringing:
    """`like` names a built-in upbringing, whose settings stand wherever the table gives none."""
    settings = {key: value for key, value in table.items() if key != "like"}
    if "like" in table:
        if table["like"] not in BUILT_IN:
            raise InputError(f"like is one of {', '.join(BUILT_IN)}; not {brief(table['like'])}")
        settings = _merged(read_toml(_built_in(table["like"])), settings)
    upbringing = checked(settings, cast(type[Upbringing], Upbringing), other_keys=["like"])
    if isinstance(upbringing, Learner) and upbringing.weights:
        return structs.replace(upbringing, weights=str(folder.absolute() / upbringing.weights))
    return upbringing


def with_seed(upbringing: Upbringing, seed: int) -> Upbringing:
    """The same upbringing under another training seed, if it learns anything."""
    if not isinstance(upbringing, Learner) or not upbringing.curriculum:
        return upbringing
    return structs.replace(upbringing, curriculum=structs.replace(upbringing.curriculum, seed=seed))


def thinks_alone(upbringing: Upbringing) -> bool:
    """Whether each job is one step that depends on no other, so that any process can do it."""
    return not (isinstance(upbringing, Paper) and upbringing.curiosity) and not getattr(upbringing, "helpers", ())


def described(upbringing: Upbringing) -> str:
    """As JSON for the journal, which is shared, so without the folder of its weights."""
    if isinstance(upbringing, Learner):
        upbringing = structs.replace(upbringing, weights=Path(upbringing.weights).name)
    return to_json(upbringing)


def _built_in(name: str) -> Path:
    return BUILT_IN_FOLDER / f"{name}.toml"


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    tables = [key for key, value in changes.items() if isinstance(value, dict) and isinstance(base.get(key), dict)]
    return base | changes | {key: base[key] | changes[key] for key in tables}
