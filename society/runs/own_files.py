"""The files that a user brings to a run, each with its hash, so that one which changes can be named."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from agents.learning.training_inputs import curriculum_hashes
from agents.spec import NAMED_OFFERS, AgentSpec
from broker.rule_choice import RulesChoice
from dsl.local_imports import module_hashes, source_hashes
from society.runs.digests import digest
from society.runs.roster import Roster, load_roster

FileHashes = dict[str, str]


def file_hashes(roster: Roster, rules: RulesChoice) -> FileHashes:
    """Of the Python files that the agents, their plug-ins and the rules run, with all of the user's own that those
    import; of the files that curricula name; and of the agents' own offer networks.

    A name starts from the folder of the file that imports it, so it holds when the project is moved.
    """
    by_name = defaultdict(set)
    for hashes in (*_of_roster(roster), source_hashes(rules.file) if rules.file else {}):
        for name, sha256 in hashes.items():
            by_name[name].add(sha256)
    return {name: digest(map(str.encode, sorted(by_name[name]))) for name in sorted(by_name)}


def changed_files(before: Mapping[str, str] | None, now: Mapping[str, str] | None) -> list[str]:
    """Those that were edited, added or removed. A record from before files were hashed tells of none."""
    if before is None or now is None:
        return []
    return sorted(name for name in {*before, *now} if before.get(name) != now.get(name))


def named_files(names: Collection[str]) -> str:
    return f"the file{'s' * (len(names) > 1)} {', '.join(sorted(names))}"


def _of_roster(roster: Roster) -> Iterator[FileHashes]:
    # The copies of an agent run the same files.
    for agent in {(each.solver, each.exec, each.society): each for each in roster.agents}.values():
        yield from _of_agent(agent, roster)
    yield from (source_hashes(Path(plugin.path)) for plugin in roster.plugins if not plugin.module)
    for file in {agent.offers for agent in roster.agents} - {"", *NAMED_OFFERS}:
        yield {Path(file).name: digest([(roster.folder / file).read_bytes()])}
    for upbringing in set(roster.upbringings.values()):
        yield {f"that curriculum.{key} names": sha256 for key, sha256 in curriculum_hashes(upbringing).items()}


def _of_agent(agent: AgentSpec, roster: Roster) -> Iterator[FileHashes]:
    folder, words = roster.folder, agent.command if agent.exec else []
    if agent.solver:
        yield source_hashes(folder / agent.solver_parts[0])
    if agent.society:
        yield from _of_roster(load_roster(agent.society, folder, plugins=roster.plugins))
    yield from (source_hashes(folder / word) for word in words if word.endswith(".py"))
    yield from (module_hashes(module, folder) for flag, module in pairwise(words) if flag == "-m")
