"""`python -m society.cluster.local` prints the address of a cluster on loopback, which lasts until input closes."""

import logging
import sys

from distributed import LocalCluster

from society.processes.children import every_core

if __name__ == "__main__":
    with LocalCluster(
        n_workers=every_core(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    ) as cluster:
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
