"""How the commands that make many runs show each: as a count of its rounds."""

from contextlib import closing

from society.experiments.batch import Runner
from society.runs.launcher import Launcher, Run
from society.runs.plan import Plan
from society.terminal.progress import progress_view
from society.terminal.text import tell


def counting_runner(cluster: str) -> Runner:
    return Runner(_launch, tell, cluster)


def _launch(plan: Plan) -> Run:
    with closing(progress_view(unseal=False, by_round=False)) as progress:
        return Launcher(plan, progress).run()
