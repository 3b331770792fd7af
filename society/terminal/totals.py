"""A whole run's figures."""

from rich.console import Group, RenderableType
from rich.text import Text

from broker.journal.verify import Verification
from broker.reports.counterfactual import Counterfactual
from broker.reports.summary import Summary
from chain.near.costs import in_near
from society.terminal.text import counted, figure, money, percent, plain, table

# No more fit a terminal. `summary.json` has them all.
_COST_COLUMNS = 4
_KEY = "pass@2: right within two tries. alone: right when no other was. rep.: reputation"


def closing_table(summary: Summary) -> RenderableType:
    headers = ("agent", ">pass@2", ">alone", ">bids", ">wrong", ">late", ">errors", ">earned", ">rep.", ">CPU s")
    costs = sorted({name for agent in summary.agents for name in agent.costs})[:_COST_COLUMNS]
    agents = table(*headers, *(f">{name}" for name in costs))
    for agent in summary.agents:
        counts = (agent.solved_alone, agent.bids, agent.wrong, agent.late, agent.errors)
        reputation = "shadow" if agent.shadow else str(agent.reputation)
        rest = (money(agent.earned), reputation, f"{agent.cpu_seconds:.1f}")
        spent = (figure(agent.costs.get(name)) for name in costs)
        agents.add_row(agent.name, percent(agent.pass_at_2), *map(str, counts), *rest, *spent)
    tasks = counted(summary.tasks, "task")
    if summary.status != "complete":
        tasks = f"{summary.tasks:,} of {counted(summary.tasks_planned, 'task')} ({summary.status})"
    unscored = "No answers to score" if summary.tasks else "No score"
    score = unscored if summary.pass_at_2 is None else f"pass@2 {percent(summary.pass_at_2)}"
    lines = [f"{score} on {tasks} from {plain(summary.source)}"]
    # Only ARC's named sets have a version, and all of them that is not held out is in `dev-study`.
    if summary.data_version and (studied := summary.tasks - summary.held_out_tasks):
        some = "these tasks" if studied == summary.tasks else f"{studied:,} of these tasks"
        lines.append(f"That is a training score: the built-in minds were designed on {some}")
    if summary.held_out_tasks:
        held_out = counted(summary.held_out_tasks, "held-out task")
        lines.append(f"pass@2 {percent(summary.held_out_pass_at_2)} on the {held_out} among them")
    if summary.cpu_seconds_per_task is not None:
        lines.append(
            f"{summary.cpu_seconds_per_task:.3f} CPU-seconds a task, {summary.wall_seconds:.1f} s in all; "
            f"start-up apart: {summary.startup_seconds:.1f} s, {summary.startup_cpu_seconds:.1f} CPU-seconds"
        )
    if summary.chain:
        lines.append(plain(f"Settled by {summary.market} on {summary.chain}, for {in_near(summary.fees)} of gas"))
    if summary.blind:
        lines.append("Blind: the market saw no answers, so it paid for none")
    return Group(agents, Text(_KEY, "dim"), "", *lines) if summary.agents else Group(*lines)


def counterfactual_table(summary: Summary, other: Counterfactual) -> RenderableType:
    under = f"under {plain(other.rules)}"
    agents = table("agent", ">earned", f">{under}", ">reputation", f">{under}")
    for agent in summary.agents:
        if agent.name in other.earned:
            earned = map(money, (agent.earned, other.earned[agent.name]))
            agents.add_row(agent.name, *earned, str(agent.reputation), str(other.reputation[agent.name]))
    as_run = f"pass@2 {percent(summary.pass_at_2)} as run, under {plain(summary.rules)}"
    return Group(agents, "", f"{as_run}; {percent(other.pass_at_2)} {under}", other.assumptions)


def verification_lines(checked: Verification) -> str:
    counts = (
        counted(checked.events, "event"),
        counted(checked.signatures, "signature"),
        counted(checked.commitments, "commitment"),
        counted(checked.payments, "payment"),
    )
    return f"Verified: {', '.join(counts)}\nBroker's key: {checked.run}\nLast hash:    {checked.head}"
