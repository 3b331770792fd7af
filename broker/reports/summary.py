"""`summary.json`. docs/runs.md defines each field."""

from dataclasses import dataclass, field

SUMMARY_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class AgentSummary:
    """One agent's totals. `work`, `costs` and the CPU time are as the agent reported them."""

    name: str
    description: str
    shadow: bool
    pid: int
    parameters: int
    pass_at_2: float | None
    solved_alone: int
    bids: int
    wrong: int
    late: int
    errors: int
    cpu_seconds: float
    peak_memory_mb: float | None
    grids: int
    earned: int
    reputation: int | None
    work: int = 0
    costs: dict[str, float] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, kw_only=True)
class Summary:
    version: int = SUMMARY_VERSION
    status: str
    source: str
    data_version: str | None = None
    puzzles_sha256: str | None = None
    answers_sha256: str | None = None
    society: str
    rules: str
    allocation: str = "shares"
    budget_seconds: float
    seed: int
    blind: bool
    chain: str | None
    market: str
    fees: int
    tasks: int
    tasks_planned: int
    pass_at_2: float | None
    pass_at_2_any_agent: float | None
    held_out_tasks: int
    held_out_pass_at_2: float | None
    cpu_seconds_per_task: float | None
    startup_cpu_seconds: float | None
    startup_seconds: float | None
    wall_seconds: float | None
    agents: tuple[AgentSummary, ...]
