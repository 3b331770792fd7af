"""Every mind, by name. The built-in ones are registered here, and any other by one more call of `register`.

A mind's package describes it in a `MindKind`, and `table` holds those. From them, `upbringings` reads upbringing
files and `solvers` finds an upbringing's weights and builds its solver. Rosters, commands and `make weights` ask
here for the minds that there are, so none of them has a list of its own. `launch` gives an agent process its
solver. `plugins` loads users' files, whose minds `plugin_minds` registers for as long as they are in use.
"""

from agents.core.kind import CORE
from agents.minds.cells import CELLS
from agents.minds.composer import COMPOSER
from agents.minds.objects import OBJECTS
from agents.minds.patterns import PATTERNS
from agents.paper.kinds import CATALOGUE, MAPFIT, PAPER
from agents.registry.ensemble import ENSEMBLE
from agents.registry.solvers import raised_weights, solver_for, weights_of
from agents.registry.table import built_in_upbringings, register
from agents.registry.upbringings import load_upbringing, parse_upbringing

__all__ = [
    "built_in_upbringings",
    "load_upbringing",
    "parse_upbringing",
    "raised_weights",
    "register",
    "solver_for",
    "weights_of",
]

# A built-in society seats its members in this order.
register(CELLS)
register(COMPOSER)
register(OBJECTS)
register(PATTERNS)
register(CORE)
register(ENSEMBLE)
register(PAPER)
register(CATALOGUE)
register(MAPFIT)
