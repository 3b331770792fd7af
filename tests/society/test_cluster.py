import json
import logging

import pytest
from distributed import Client, LocalCluster

import society as api
from society.cluster import connecting
from tests.support import sales, society, wait_until


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_run_is_that_of_one_machine_though_a_worker_is_killed(tmp_path, cluster, start, kernels):
    choices = ("run", "--limit", 6, "--budget", "fast", "--society", "cells", "--blind", "--out")
    run = start(*choices, tmp_path / "shared", "--cluster", cluster.scheduler.address)

    def busy_worker():
        assert run.process.poll() is None, run.output
        return next(
            (worker for worker, jobs in cluster.processing().items() if any("think" in job for job in jobs)), None
        )

    busy = wait_until(busy_worker)
    next(
        nanny for nanny in cluster.cluster.workers.values() if nanny.worker_address == busy
    ).process.process._process.kill()
    assert run.wait() == 0
    assert society(*choices, tmp_path / "alone").returncode == 0
    shared, alone = (api.replay(tmp_path / name) for name in ("shared", "alone"))
    assert (tmp_path / "shared/submission.json").read_bytes() == (tmp_path / "alone/submission.json").read_bytes()
    [there], [here] = shared.summary().agents, alone.summary().agents
    assert (there.grids, there.bids, there.late, there.errors) == (here.grids, here.bids, 0, 0)
    assert here.bids
    shared.verify()


def test_slices_bought_on_a_cluster_are_those_of_one_machine(tmp_path, cluster, kernels):
    choices = {"limit": 4, "budget": 0.2, "society": "cells", "allocation": "auction", "offers": "untrained"}
    shared = api.run(out=tmp_path / "shared", cluster=cluster.scheduler.address, **choices)
    alone = api.run(out=tmp_path / "alone", **choices)
    assert sales(shared) == sales(alone) and any(len(steps) > 2 for steps in sales(alone))
    assert api.replay(shared).submission() == api.replay(alone).submission()


def test_a_sweeps_runs_are_made_on_a_local_cluster(tmp_path):
    (tmp_path / "sweep.toml").write_text('tasks = "synthetic"\nlimit = 6\nsocieties = ["geo"]\nseeds = [1, 2]')
    swept = society("sweep", tmp_path / "sweep.toml", "--out", tmp_path / "shared", "--cluster", "local", "--json")
    assert "Back from the cluster, 2 of 2" in swept.stderr
    [there], [here] = (
        json.loads(swept.stdout)["rows"],
        api.sweep(tmp_path / "sweep.toml", out=tmp_path / "alone").rows,
    )
    assert (there["pass_at_2"], there["earned_per_task"]) == (here.pass_at_2, here.earned_per_task)
    assert all(api.replay(run).verify().events for run in (tmp_path / "shared/runs").glob("*/"))


def test_workers_with_other_code_are_refused_and_the_folder_stays_free(tmp_path, cluster, monkeypatch):
    monkeypatch.setattr(Client, "run", lambda *_: {"tcp://worker": connecting.code_digest()[::-1]})
    with pytest.raises(api.InputError, match="tcp://worker has another version"):
        api.run("synthetic", limit=1, cluster=cluster.scheduler.address, out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_learning_does_not_go_with_a_cluster():
    with pytest.raises(api.InputError, match="--learn does not go with --cluster"):
        api.run("synthetic", cluster="local", learn=True)
