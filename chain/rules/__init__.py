"""The rule sets, by name."""

from chain.rules.base import Rules
from chain.rules.evidence import EvidenceRules
from chain.rules.paper import PaperRules

RULES: dict[str, Rules] = {rules.name: rules for rules in (EvidenceRules(), PaperRules())}
DEFAULT_RULES = EvidenceRules.name
