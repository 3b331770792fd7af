"""A rule set's numbers, and the values that those of the built-in ones may take."""

from chain.rules.base import Rules
from chain.rules.checked import RulesError
from chain.rules.evidence import EvidenceRules
from protocols.values import UNIT_BPS

# A thousand times the usual, and so far under the bound on reputations that no sane run reaches it.
_MAX_REPUTATION_NUMBER = 10**6


def numbers_of(rules: Rules) -> dict[str, int]:
    """Its attributes that hold an `int`, but for constants in capitals, private ones and properties."""
    attributes = {name: value for kind in reversed(type(rules).__mro__) for name, value in vars(kind).items()}
    return {
        name: value
        for name, value in sorted((attributes | vars(rules)).items())
        if type(value) is int and name[0].islower() and name != "version"
    }


def check_built_in(rules: Rules, label: str) -> None:
    """Raises `RulesError` for numbers under which some contest would break an invariant."""
    for name, value in numbers_of(rules).items():
        least, most = int(name == "max_reputation"), UNIT_BPS if name.endswith("_bps") else _MAX_REPUTATION_NUMBER
        if not least <= value <= most:
            raise RulesError(f"the rules {label}: {name} is from {least} to {most}")
    if isinstance(rules, EvidenceRules):
        if rules.stake_bps + rules.bonus_bps > UNIT_BPS:
            cause = f"payouts could exceed the bounty unless stake_bps and bonus_bps add up to at most {UNIT_BPS}"
            raise RulesError(f"the rules {label}: {cause}; they are {rules.stake_bps} and {rules.bonus_bps}")
        if rules.starting_reputation > rules.max_reputation:
            raise RulesError(
                f"the rules {label}: starting_reputation is over max_reputation, {rules.max_reputation}"
            )
