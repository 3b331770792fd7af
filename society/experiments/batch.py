"""Many runs in one folder, each named when it is done, so that an interrupted batch goes on where it stopped."""

import shutil
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from broker.journal.replay import Replay
from broker.journal.store import BadEventError
from dsl.inputs import InputError
from society.experiments.cluster_runs import run_on_cluster
from society.runs.launcher import Run, RunAbortedError
from society.runs.plan import Plan
from society.runs.plugins import refuse_on_cluster


@dataclass(frozen=True)
class Runner:
    """`launch` makes one run here, unless there is a `cluster`. `say` tells the user a line."""

    launch: Callable[[Plan], Run]
    say: Callable[[str], None]
    cluster: str = ""

    def complete(
        self, folder: Path, plans: Mapping[str, Plan], check: Callable[[str], None] = lambda _: None
    ) -> None:
        """A run gets its name only when it is complete and passes `check`, so the named ones are not made again."""
        draft = folder / "unfinished"
        shutil.rmtree(draft, ignore_errors=True)
        with closing(self._runs(folder, plans, draft)) as runs:
            for name, ended in runs:
                if ended.summary.status != "complete":
                    cause = ended.cause or "The same command goes on from here."
                    raise RunAbortedError(f"run {name} was {ended.summary.status}. {cause}")
                # Our own agents are never late and never fail, unless the machine or the code is at fault.
                built_in = {agent.name for agent in plans[name].roster.agents if agent.upbringing}
                for agent in ended.summary.agents:
                    if agent.name in built_in and (agent.late or agent.errors):
                        raise RunAbortedError(f"agent {agent.name} died or failed in run {name}; see {draft}")
                check(name)
                shutil.rmtree(folder / name, ignore_errors=True)
                draft.rename(folder / name)

    def _runs(self, folder: Path, plans: Mapping[str, Plan], draft: Path) -> Generator[tuple[str, Run], None, None]:
        sent = {}
        for number, (name, plan) in enumerate(plans.items(), 1):
            if _is_sound(folder / name):
                self.say(f"Run {number} of {len(plans)}: {name}, already done")
            elif self.cluster:
                refuse_on_cluster(plan.roster)
                sent[name] = plan
            else:
                self.say(f"Run {number} of {len(plans)}: {name}")
                yield name, self.launch(replace(plan, out=draft))
        if sent:
            self.say(f"Runs for the cluster: {len(sent)}")
            for number, (name, ended) in enumerate(run_on_cluster(self.cluster, sent, draft), 1):
                self.say(f"Back from the cluster, {number} of {len(sent)}: {name}")
                yield name, ended


def _is_sound(run_dir: Path) -> bool:
    with suppress(InputError, BadEventError):
        return Replay.of(run_dir).summary().status == "complete"
    return False
