"""A run's options, tasks and roster, all checked before anything is started or written."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from msgspec import UNSET, structs

from agents.minds.skills.library import Library
from agents.registry.plugins import choose_plugins
from agents.spec import AgentSpec, Launch
from broker.events import Listing, RunStarted, Settings
from broker.rule_choice import RulesChoice
from chain.market import DEFAULT_MAX_SEATS
from chain.rules import DEFAULT_RULES
from dsl import LANGUAGE_VERSION
from dsl.inputs import InputError
from dsl.sources import load_tasks
from dsl.task import TaskSet
from protocols.run_folder import RunFolder
from protocols.version import VERSION
from society.cluster.connecting import check_choice
from society.near.settings import Near
from society.processes.hosting import Listener
from society.runs.allocation import allocated, auction_terms
from society.runs.budgets import WORK_PER_SECOND
from society.runs.economy import check_economy, economy_terms
from society.runs.options import RunOptions
from society.runs.plugins import check_scripts_own, plugin_records, refuse_on_cluster
from society.runs.roster import MAX_WINDOW, Roster, load_roster

# Under a time limit: about how much budget two cores get through in a second, which decides whether the core joins.
_PACED_BUDGET_A_SECOND = 4
# And the fewest windows of rounds from which the pace is learned, against keeping the cores busy. Neither was
# measured apart.
_PACED_WINDOWS = 12


@dataclass(frozen=True)
class Plan:
    """A run that learns grows `library_file`, or else a library in its own folder. `notes` are for the user.

    One that `resumes` goes on from the journal in `out`. Agents on other machines come in by its `listener`.
    An evolution `saves_as` a folder of that name, beside its own.
    """

    settings: Settings
    tasks: TaskSet
    roster: Roster
    out: Path | None
    library: Library | None = None
    library_file: Path | None = None
    near: Near | None = None
    notes: tuple[str, ...] = ()
    resumes: bool = False
    listener: Listener | None = None
    cluster: str = ""
    rules: RulesChoice = field(default=RulesChoice(DEFAULT_RULES))
    saves_as: str = ""

    def __post_init__(self) -> None:
        if self.cluster:
            refuse_on_cluster(self.roster)

    @property
    def listings(self) -> tuple[Listing, ...]:
        return tuple(Listing(task.id, len(task.answers)) for task in self.tasks.tasks)

    def first_event(self, run: bytes, members: dict[str, bytes]) -> RunStarted:
        return RunStarted(run, self.settings, members, self.listings)

    def launch_of(self, agent: AgentSpec, run_dir: Path) -> Launch:
        """An agent that thinks on a cluster can have every task in flight there at once."""
        roster, upbringing = self.roster, self.roster.upbringings.get(agent.name)
        plain = upbringing.plain() if upbringing else None
        launch = Launch(
            agent,
            str(roster.folder),
            str(run_dir.absolute()),
            plain,
            True,
            roster.budget_bps(agent),
            plugins=roster.plugins,
        )
        if self.cluster and agent.upbringing and upbringing and upbringing.is_stateless:
            return structs.replace(
                launch, spec=structs.replace(agent, jobs=self.settings.window), cluster=self.cluster
            )
        return launch


def make_plan(options: RunOptions, load: Callable[[], TaskSet] | None = None) -> Plan:
    """The quick checks come first, since tasks may take seconds to load. The chain is not asked: see `on_chain`.

    `load` gives other tasks than the options name.
    """
    check_economy(options)
    if options.out is not None:
        check_free(RunFolder(Path(options.out)))
    listener, wait_for = options.listener, options.settings["wait_for"]
    roster = load_roster(options.society, plugins=choose_plugins(options.plugins))
    roster = _allocated(roster, options)
    if not 0 <= wait_for <= (room := DEFAULT_MAX_SEATS - len(roster.agents)):
        raise InputError(f"this society can wait for 0 to {room} more agents, not {wait_for}")
    if options.chain:
        check_on_contract(options.chosen_rules)
    if options.cluster and options.blind and not options.learn:
        # In a blind run no result depends on the window.
        roster = replace(roster, window=MAX_WINDOW)
    file = None if options.skills is None else Path(options.skills)
    library = Library.read(file) if file and (file.exists() or not options.learn) else None
    check_cluster(options.cluster, options.learn)
    tasks = load() if load else load_tasks(options.tasks, options.limit, options.seed)
    plan = plan_for(tasks, roster, options, library)
    notes = (*plan.notes, *plan.roster.curriculum_notes())
    if options.chain and roster.reputations:
        notes += ("On NEAR the contract keeps the reputations, so the roster's are not used",)
    return replace(
        plan, notes=notes, library_file=file, near=options.chain, listener=listener, cluster=options.cluster
    )


def plan_for(tasks: TaskSet, roster: Roster, options: RunOptions, library: Library | None = None) -> Plan:
    """With these tasks, roster and library, in place of any that the options name."""
    chosen = options.settings
    usual_seconds = chosen["budget_seconds"]
    if limit_seconds := chosen["time_limit_seconds"]:
        usual_seconds = min(usual_seconds, _PACED_BUDGET_A_SECOND * limit_seconds / len(tasks.tasks))
        # The pace is learned from rounds that have settled, so few tasks must not all be in flight at once.
        roster = replace(roster, window=min(roster.window, max(2, len(tasks.tasks) // _PACED_WINDOWS)))
    present, library = _allocated(roster, options).at(usual_seconds), library or roster.library
    settings = Settings(
        product_version=VERSION,
        language_version=LANGUAGE_VERSION,
        source=tasks.name,
        data_version=tasks.data_version,
        puzzles_sha256=tasks.puzzles_sha256() if tasks.tasks else "",
        society=roster.name,
        work=round(chosen["budget_seconds"] * WORK_PER_SECOND),
        market="local",
        max_seats=DEFAULT_MAX_SEATS,
        window=roster.window,
        closes_ahead=True,
        skills_sha256=library.digest if library else "",
        plugins=plugin_records(roster),
        auction=auction_terms(present),
        reputations=UNSET if options.chain else present.reputations or UNSET,
        **chosen,
    )
    settings = structs.replace(settings, economy=economy_terms(options, settings, present, tasks))
    roster, out = present, None if options.out is None else Path(options.out)
    try_out_rules(options, roster)
    check_scripts_own(roster)
    return Plan(settings, tasks, roster, out, library, rules=options.chosen_rules)


def _allocated(roster: Roster, options: RunOptions) -> Roster:
    return allocated(roster, "auction" if options.economy else options.allocation, options.reserve, options.offers)


def try_out_rules(options: RunOptions, roster: Roster) -> None:
    seats = sum(not agent.shadow for agent in roster.agents) + options.wait_for
    options.chosen_rules.try_out(options.settings["bounty"], max(1, seats))


def check_on_contract(rules: RulesChoice) -> None:
    if not rules.is_released:
        raise InputError(
            f"the NEAR contract has only evidence and paper, with their own numbers; not {rules.label}"
        )


def check_free(folder: RunFolder) -> None:
    if not folder.is_free:
        advice = "choose another --out" + ", or give --resume" * folder.plan.exists()
        raise InputError(f"{folder.path}: it already exists, and a run never overwrites; {advice}")


def check_cluster(cluster: str, learn: bool) -> None:
    if cluster and learn:
        raise InputError("a mind that learns takes its tasks in turn, so --learn does not go with --cluster")
    if cluster:
        check_choice(cluster)


def new_folder_name(prefix: str = "") -> Path:
    """To the microsecond, so that runs which start together do not meet."""
    return Path("runs", f"{prefix}{datetime.now():%Y-%m-%d-%H%M%S-%f}")
