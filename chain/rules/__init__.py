"""The rule sets. `base` says what one decides, and `RULES` has the built-in ones, by name.

A user may change their `numbers`, or extend one. A run's market sees its rules only through `checked`, which holds
them to the invariants.
"""

from chain.rules.base import Rules
from chain.rules.evidence import EvidenceRules
from chain.rules.paper import PaperRules

RULES: dict[str, Rules] = {rules.name: rules for rules in (EvidenceRules(), PaperRules())}
DEFAULT_RULES = EvidenceRules.name
