"""Starting one of the product's own modules as a child, which lives as long as the pipe to it."""

import os
import subprocess
import sys
from collections.abc import Collection, Mapping

from protocols.version import ROOT

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def start_module(
    module: str,
    *arguments: object,
    one_thread: bool = True,
    pass_fds: Collection[int] = (),
    environment: Mapping[str, str] = os.environ,
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-m", module, *map(str, arguments)],
        # Here `agents` is ours, whatever the user's own folder holds.
        cwd=ROOT,
        env={**environment, **(_ONE_THREAD if one_thread else {})},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=pass_fds,
        # Ctrl-C then reaches only the parent, which stops things in order.
        start_new_session=True,
    )


def every_core() -> int:
    return os.cpu_count() or 1
