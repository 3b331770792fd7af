"""Checking a journal's signatures, which is half the work of verifying it.

For a long journal, `python -m broker.journal.signatures JOURNAL` does that on another core.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from broker import events
from broker.journal.store import BadEventError, signed_rows
from dsl.inputs import InputError
from protocols.codec import from_json, to_json
from protocols.signing import is_frame_signed, is_signed
from protocols.values import Record
from protocols.version import ROOT

# A second core's gain, against the time to start a process. Not measured.
_LONG_JOURNAL_BYTES = 4 << 20
_WITH_SIGNATURES = (b"run_started", b"heard")


class SignatureCheck(Record, frozen=True):
    """`head` is the last hash that the broker signed. `fault` is the first bad event, with its cause."""

    signatures: int
    head: bytes
    fault: tuple[int, str] | None


@contextmanager
def checking_signatures(path: Path) -> Iterator[Callable[[], SignatureCheck]]:
    """Yields a function that waits for the result."""
    if not path.is_file() or path.stat().st_size < _LONG_JOURNAL_BYTES:
        yield lambda: check_signatures(path)
        return
    command = [sys.executable, "-m", __spec__.name, str(path.absolute())]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, start_new_session=True) as child:
        try:
            yield (
                lambda: (
                    from_json(told, SignatureCheck) if (told := child.communicate()[0]) else check_signatures(path)
                )
            )
        finally:
            child.kill()


def check_signatures(path: Path) -> SignatureCheck:
    """It trusts each row's `kind` and `hash`, which the rest of verifying holds to the row's event."""
    run, signatures, head, first_unsigned = b"", 0, b"", 1
    try:
        for row in signed_rows(path):
            event = row.event() if row.kind in _WITH_SIGNATURES else None
            run = event.run if isinstance(event, events.RunStarted) else run
            if row.signature or row.kind == b"run_closed":
                if not is_signed(run, row.hash, row.signature):
                    reach = f", and it stands for all from event {first_unsigned}" * (row.seq > first_unsigned)
                    raise BadEventError(row.seq, f"the broker's signature is wrong{reach}")
                signatures, head, first_unsigned = signatures + 1, row.hash, row.seq + 1
            if isinstance(event, events.Heard):
                if not is_frame_signed(event.frame):
                    raise BadEventError(row.seq, "the message's signature is wrong")
                signatures += 1
    except InputError:
        # The rest of verifying names the event at which the file is damaged.
        return SignatureCheck(signatures, head, None)
    except BadEventError as error:
        return SignatureCheck(signatures, head, (error.seq, error.cause))
    return SignatureCheck(signatures, head, None)


if __name__ == "__main__":
    print(to_json(check_signatures(Path(sys.argv[1]))))
