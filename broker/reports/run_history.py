"""A run as its events tell it. Live views, the files in a run's folder and replay all read this."""

import hashlib
from dataclasses import dataclass, field

from msgspec.structs import astuple

from broker import events
from broker.reports.records import Recorder, RoundRecord, Spending
from broker.reports.summary import AgentSummary, Summary
from broker.reports.tally import Tally
from protocols.messages import Commit, Deliver, Join, Leave, Payout
from protocols.outcomes import LotEnded
from protocols.signing import read_frame


@dataclass
class _Agent:
    """Agents report their own CPU time, as a running total for each process that they have been."""

    join: Join
    reputation: int
    startup_cpu_seconds: dict[int, float] = field(default_factory=dict)
    cpu_seconds: dict[int, float] = field(default_factory=dict)
    peak_memory_bytes: int = 0
    grids: int = 0
    spending: Spending = field(default_factory=Spending)


class RunHistory:
    def __init__(self, started: events.RunStarted) -> None:
        self.started = started
        self.recorder = Recorder(started)
        self.tally = Tally()
        self._held_out = Tally()
        self._agents: dict[str, _Agent] = {}
        self.births: dict[str, events.Born] = {}
        self._founders: dict[str, str] = {}
        self.deaths: dict[str, events.Died] = {}
        self.listings = list(started.tasks)
        self._fees = 0
        # On a chain, these begin with what each account already held.
        self._deposits: dict[str, int] = {}
        self._answers = hashlib.sha256()
        self.status = "unfinished"
        self.is_closed = False
        self._launches: list[events.RunClosed] = []

    def apply(self, event: events.Event) -> RoundRecord | None:
        """Returns a round when it has settled."""
        match event:
            case events.Heard():
                self._hear(event.agent, message := read_frame(event.frame, self.started.run).message)
                self.recorder.hear(event.agent, message)
                return None
            case events.Admitted() if event.agent in self._agents:
                self._agents[event.agent].reputation = event.standing.reputation
                self._deposits.setdefault(event.agent, event.standing.balance)
            case events.Transacted():
                self._fees += event.receipt.fee or 0
                for account, amount in event.funding.items():
                    self._deposits[account] = self._deposits.get(account, 0) + amount
                if isinstance(ended := event.receipt.outcome, LotEnded):
                    for name, reputation in ended.reputations.items():
                        self._agents[name].reputation = reputation
            case events.Born():
                self.births[event.agent] = event
                self._founders[event.agent] = self.founder_of(event.parent)
            case events.Died():
                self.deaths[event.agent] = event
            case events.TaskArrived():
                self.listings.append(event.listing)
            case events.EarningsShared():
                for name, share in event.shares.items():
                    self.tally.agents[name].earned += share
            case events.RunStopped():
                self.status = event.status
            case events.RunClosed():
                self._launches.append(event)
                self.is_closed = True
            case events.RunResumed():
                self.status, self.is_closed = "unfinished", False
        record = self.recorder.apply(event)
        if record:
            self._count(record)
        return record

    def joins(self) -> list[Join]:
        """Each agent's latest: the roster in its order, its descendants in theirs, then the others by name."""
        places = {name: index for index, name in enumerate(self.members())}
        joins = (agent.join for agent in self._agents.values())
        return sorted(joins, key=lambda join: (places.get(join.name, len(places)), join.name))

    def members(self) -> list[str]:
        """The roster's agents and their descendants, with the dead."""
        return [*self.started.members, *self.births]

    def founder_of(self, name: str) -> str:
        """Its earliest ancestor in this run, which may be itself."""
        return self._founders.get(name, name)

    def balance(self, name: str) -> int:
        """Its funds on the ledger, with those that are locked as stakes."""
        return self._deposits.get(name, 0) + self.tally.agents[name].earned

    def reputation(self, name: str) -> int:
        agent = self._agents.get(name)
        return agent.reputation if agent else self.started.settings.first_reputation(name)

    def minds(self) -> set[str]:
        """The roster's built-in agents. Only their programs are known to be well formed."""
        built_in = (join.name for join in self.joins() if join.upbringing)
        return set(self.members()).intersection(built_in)

    def payouts(self) -> dict[str, Payout]:
        return {join.name: join.payout for join in self.joins() if join.payout}

    def summary(self) -> Summary:
        """Times are null until the run has closed. Shadows are no part of the society, nor of its cost."""
        settings, tally = self.started.settings, self.tally
        times = map(sum, zip(*map(astuple, self._launches), strict=True))
        closed = events.RunClosed(*times) if self.is_closed else None
        ranked = [agent for agent in self._agents.values() if not agent.join.shadow]
        cpu_seconds = sum(sum(agent.cpu_seconds.values()) for agent in ranked)
        startup_cpu_seconds = sum(sum(agent.startup_cpu_seconds.values()) for agent in ranked)
        return Summary(
            status=self.status,
            source=settings.source,
            data_version=settings.data_version or None,
            puzzles_sha256=settings.puzzles_sha256 or None,
            # A few small answers could be guessed from their hash.
            answers_sha256=self._answers.hexdigest() if self.status == "complete" and not settings.blind else None,
            society=settings.society,
            rules=settings.rules,
            allocation=settings.allocation,
            budget_seconds=settings.budget_seconds,
            seed=settings.seed,
            blind=settings.blind,
            chain=settings.chain.chain_id if settings.chain else None,
            market=settings.market,
            fees=self._fees,
            tasks=tally.tasks,
            tasks_planned=len(self.listings),
            pass_at_2=tally.rate(tally.solved),
            pass_at_2_any_agent=tally.rate(tally.solved_by_any),
            held_out_tasks=self._held_out.tasks,
            held_out_pass_at_2=self._held_out.rate(self._held_out.solved),
            cpu_seconds_per_task=(closed.cpu_seconds + cpu_seconds) / tally.tasks
            if closed and tally.tasks
            else None,
            startup_cpu_seconds=closed.startup_cpu_seconds + startup_cpu_seconds if closed else None,
            startup_seconds=closed.startup_seconds if closed else None,
            wall_seconds=closed.wall_seconds if closed else None,
            agents=tuple(self._agent_summary(join.name) for join in self.joins()),
        )

    def _agent_summary(self, name: str) -> AgentSummary:
        agent, tally = self._agents[name], self.tally.agents[name]
        return AgentSummary(
            name=name,
            description=agent.join.description,
            shadow=agent.join.shadow,
            pid=agent.join.pid,
            parameters=agent.join.parameters,
            pass_at_2=self.tally.rate(tally.solved),
            solved_alone=tally.solved_alone,
            bids=tally.bids,
            wrong=tally.wrong,
            late=tally.late,
            errors=tally.errors,
            cpu_seconds=sum(agent.cpu_seconds.values(), 0.0),
            peak_memory_mb=round(agent.peak_memory_bytes / 1e6, 1) or None,
            grids=agent.grids,
            earned=tally.earned,
            reputation=None if agent.join.shadow else agent.reputation,
            work=agent.spending.work,
            costs=dict(sorted(agent.spending.costs.items())),
        )

    def _hear(self, name: str, message: object) -> None:
        if isinstance(message, Commit | Deliver):
            self._agents[name].spending.add(message.work, message.costs)
        if isinstance(message, Join):
            newcomer = _Agent(message, self.started.settings.first_reputation(name))
            agent = self._agents.setdefault(name, newcomer)
            agent.join = message
            agent.startup_cpu_seconds[message.pid] = message.startup_cpu_seconds
        elif isinstance(message, Commit | Leave):
            agent, pid = self._agents[name], self._agents[name].join.pid
            before = agent.cpu_seconds.get(pid, 0.0)
            agent.cpu_seconds[pid] = max(before, message.cpu_seconds)
            if isinstance(message, Commit):
                record, seconds = self.recorder.in_flight[message.round], agent.cpu_seconds[pid] - before
                record.spending.setdefault(name, Spending()).cpu_seconds += seconds
                record.cpu_seconds += 0.0 if agent.join.shadow else seconds
            if isinstance(message, Leave):
                agent.peak_memory_bytes = max(agent.peak_memory_bytes, message.peak_memory_bytes)
                agent.grids += message.grids
                agent.spending.add(0, message.costs)

    def _count(self, record: RoundRecord) -> None:
        self.tally.add(record)
        if record.held_out:
            self._held_out.add(record)
        for lot in record.lots:
            self._answers.update(lot.answer or bytes(2))
