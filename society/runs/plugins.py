"""What a run checks and records of its plug-ins."""

import warnings

from msgspec import UNSET, UnsetType

from agents.registry.plugins import using
from broker.events import PluginRecord
from dsl.inputs import InputError, InputWarning
from dsl.plugins.declarations import scripts_own
from society.runs.roster import Roster

_NEEDS_A_FILE = "agents are processes of their own, and need it in a file that is given as plugins=[FILE]"


def plugin_records(roster: Roster) -> tuple[PluginRecord, ...] | UnsetType:
    """Unset where there are none, so that such a journal is as it always was."""
    return tuple(PluginRecord(each.name, each.sha256) for each in roster.all_plugins) or UNSET


def check_scripts_own(roster: Roster) -> None:
    """A run without such an operation may be the very baseline that is wanted, so that is only a warning."""
    with using(roster.plugins):
        missing = scripts_own()
    seated = {name for each in roster.upbringings.values() for name in (each.mind, *getattr(each, "members", ()))}
    for declaration in missing:
        if declaration.noun != "mind":
            message = f"this run goes without the {declaration}, which only this process has: {_NEEDS_A_FILE}"
            warnings.warn(message, InputWarning, stacklevel=1)
        elif declaration.name in seated:
            raise InputError(f"only this process has the {declaration}: {_NEEDS_A_FILE}")


def refuse_on_cluster(roster: Roster) -> None:
    if names := ", ".join(plugin.name for plugin in roster.all_plugins):
        raise InputError(f"a cluster's workers are not sent plug-ins, so --cluster does not go with {names}")
