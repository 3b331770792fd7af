"""The runs of a sweep or a protocol, each made whole on a worker and brought back."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from society.cluster.connecting import code_digest, connected, require_code, scheduler
from society.runs.launcher import Launcher, Run
from society.runs.plan import Plan

# Results wait on the workers until they are fetched, so only so many runs a thread are out at once.
_RUNS_A_THREAD = 2


def run_on_cluster(cluster: str, plans: Mapping[str, Plan], draft: Path) -> Iterator[tuple[str, Run]]:
    """As each run ends, its files are put in `draft`, which the caller must move away."""
    with scheduler(cluster) as address, connected(address) as client:
        from distributed import as_completed

        waiting, running = iter(plans.items()), as_completed(loop=client.loop)
        while True:
            while running.count() < _RUNS_A_THREAD * max(1, sum(client.nthreads().values())):
                if not (order := next(waiting, None)):
                    break
                running.add(client.submit(_make_run, code_digest(), *order, pure=False))
            if not (future := next(running, None)):
                return
            name, ended, files = future.result()
            for file, content in files.items():
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                (draft / file).write_bytes(content)
            yield name, replace(ended, folder=draft)


def _make_run(code: str, name: str, plan: Plan) -> tuple[str, Run, dict[Path, bytes]]:
    require_code(code)
    with TemporaryDirectory() as folder:
        out = Path(folder, "run")
        # Built-in agents need nothing from the roster's folder, which another machine may lack.
        roster = plan.roster if plan.roster.folder.is_dir() else replace(plan.roster, folder=Path(folder))
        ended = Launcher(replace(plan, out=out, roster=roster)).run()
        files = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
        return name, ended, {file: (out / file).read_bytes() for file in files if "state" not in file.parts}
