"""The rule sets. `base` says what one decides, and `BUILT_IN_RULES` has ours, by name.

Those in `RULES` each have a form of bid of their own, and are in the contract. Any other extends one of them.

A user may change their `numbers`, or extend one. A run's market sees its rules only through `checked`, which holds
them to the invariants.
"""

from chain.rules.base import Rules
from chain.rules.contribution import ContributionRules
from chain.rules.evidence import EvidenceRules
from chain.rules.paper import PaperRules

RULES: dict[str, Rules] = {rules.name: rules for rules in (EvidenceRules(), PaperRules())}
BUILT_IN_RULES: dict[str, Rules] = RULES | {ContributionRules.name: ContributionRules()}
DEFAULT_RULES = EvidenceRules.name
