"""Finding or starting a Dask cluster, and making sure that its workers have this very code."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from agents.learning.sources import source_digest
from dsl.inputs import InputError, brief
from protocols.invite import host_and_port
from protocols.version import PACKAGES
from society.processes.children import start_module

if TYPE_CHECKING:
    from distributed import Client

LOCAL = "local"
# A slow scheduler, against the wait on a wrong address. Not measured.
_CONNECT_SECONDS = 10


def check_choice(cluster: str) -> None:
    if not find_spec("distributed"):
        raise InputError("--cluster needs Dask: pip install distributed")
    if cluster != LOCAL and not host_and_port(cluster.rpartition("://")[2].removesuffix("/")):
        raise InputError(
            f"the cluster is {LOCAL}, or a scheduler's address like tcp://HOST:8786; not {brief(cluster)}"
        )


@contextmanager
def scheduler(cluster: str) -> Iterator[str]:
    """Yields the address of one that answers. A local one has a worker for each core, and listens on loopback."""
    check_choice(cluster)
    if cluster != LOCAL:
        with connected(cluster) as client:
            _check_workers(client, cluster)
        yield cluster
        return
    # A process apart, so that Ctrl-C does not reach its workers.
    with start_module("society.cluster.local") as child:
        assert child.stdout
        if not (address := child.stdout.readline().decode().strip()):
            raise OSError("the local cluster did not start")
        yield address


def connected(address: str) -> "Client":
    from distributed import Client

    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cluster {address}: no Dask scheduler answers there ({error})") from None


@cache
def code_digest() -> str:
    return source_digest(PACKAGES)


def require_code(digest: str) -> None:
    """On a worker, before any work, since workers may come at any time."""
    if code_digest() != digest:
        raise InputError("a worker has another version of arc-society; install the same one everywhere")


def _check_workers(client: "Client", address: str) -> None:
    try:
        digests = client.run(code_digest)
    except Exception as error:
        raise InputError(f"cluster {address}: is arc-society installed on every worker? ({error})") from None
    if not digests:
        raise InputError(f"cluster {address}: it has no workers")
    for worker in (worker for worker, digest in digests.items() if digest != code_digest()):
        raise InputError(f"cluster {address}: worker {worker} has another version of arc-society")
