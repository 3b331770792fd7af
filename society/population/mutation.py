"""How a child differs from its parent: in one thing, which the run's seed and the child's name decide."""

from collections.abc import Sequence
from random import Random
from typing import Any, get_args

from msgspec.structs import replace

from agents.minds.base.searching import MAX_BOLDNESS, MAX_GROWTH, MIN_BOLDNESS, MIN_GROWTH, Family, Part
from agents.offers.slices import GROWTH
from agents.spec import AgentSpec
from agents.upbringing import PlainUpbringing
from society.population.member import Member

# Larger steps explore faster, and settle less well. Like the weights below, it is a guess.
_FACTOR = 1.5
# How often each key of a searching mind is the one that changes. Boldness and growth change only its offers.
_WEIGHTS = {"without": 6, "boldness": 3, "growth": 1}
# The other minds enumerate little or nothing, so a vocabulary would hardly change them. With a weight of 10, one of
# two trials came to rest as three near copies that earned alike, so that none of them bred or died.
_COMPOSER_WEIGHTS = {"vocabulary": 30, **_WEIGHTS}
_FAMILIES = get_args(Family)
# What a number that is 0 moves to, since no factor would move it.
_FIRST_STEP = 0.1


def child_of(parent: Member, name: str, seed: int, founder: PlainUpbringing | None = None) -> Member:
    """`founder` is the upbringing that a searching mind's lineage began with.

    A parent with nothing that can change has an exact copy.
    """
    rng, upbringing = Random(f"{seed}|{name}"), parent.upbringing
    agent = replace(parent.agent, name=name, args=_changed_args(parent.agent, rng), balance=None, reputation=None)
    if upbringing and founder:
        upbringing = _changed_upbringing(upbringing, founder, rng)
    return Member(agent, upbringing, parent.agent.name)


def _changed_upbringing(upbringing: PlainUpbringing, founder: PlainUpbringing, rng: Random) -> PlainUpbringing:
    weights = _COMPOSER_WEIGHTS if upbringing.get("mind") == "composer" else _WEIGHTS
    [key] = rng.choices(list(weights), list(weights.values()))
    value: Any
    if key == "vocabulary":
        value = _changed_vocabulary(upbringing.get(key, _FAMILIES), founder.get(key, _FAMILIES), rng)
    elif key == "without":
        value = sorted({*upbringing.get(key, ())} ^ {rng.choice(get_args(Part))})
    elif key == "boldness":
        value = min(MAX_BOLDNESS, max(MIN_BOLDNESS, _scaled(upbringing.get(key, 1.0), rng)))
    else:
        value = _neighbour(list(range(MIN_GROWTH, MAX_GROWTH + 1)), upbringing.get(key, GROWTH), rng)
    return upbringing | {key: value}


def _changed_vocabulary(own: Sequence[str], founders: Sequence[str], rng: Random) -> list[str]:
    """One family of its founder's, or any if the founder had only one.

    Adding or dropping a family would leave a child that searches much as its parent does. And the richest agent
    has the children, so a specialist must be able to have one of another kind.
    """
    families = founders if len(set(founders)) > 1 else _FAMILIES
    return [rng.choice([family for family in sorted(set(families)) if {family} != set(own)])]


def _changed_args(agent: AgentSpec, rng: Random) -> dict[str, Any]:
    """With `choices`, only the args that have some may change. Without, any number or truth value may."""
    names = [name for name, values in agent.choices.items() if len(values) > 1]
    if not agent.choices:
        names = [name for name, value in agent.args.items() if isinstance(value, int | float)]
    if not names:
        return agent.args
    value = agent.args[name := rng.choice(sorted(names))]
    if agent.choices:
        value = _neighbour(agent.choices[name], value, rng)
    elif isinstance(value, bool):
        value = not value
    elif isinstance(value, int):
        step = round(_scaled(value, rng)) - value
        value += step or (1 if value >= 0 else -1)
    else:
        value = _scaled(value, rng)
    return agent.args | {name: value}


def _scaled(value: float, rng: Random) -> float:
    return float(f"{value * _FACTOR ** rng.choice((-1, 1)):.4g}") or _FIRST_STEP


def _neighbour(values: list[Any], value: Any, rng: Random) -> Any:
    """Numbers move to the next in their list. Other values have no order, so any may follow."""
    place = values.index(value)
    reach = 1 if all(isinstance(each, int | float) for each in values) else len(values)
    return rng.choice([each for index, each in enumerate(values) if 0 < abs(index - place) <= reach])
