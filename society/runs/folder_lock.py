"""Claiming a run's folder for one launch, so that two runs cannot share it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from agents.runtime.locks import alone_in
from dsl.inputs import InputError
from protocols.run_folder import RunFolder
from protocols.storage import is_disk_full, make_folder, remove_drafts
from society.runs.plan import Plan, check_free, new_folder_name


@contextmanager
def claim_folder(plan: Plan) -> Iterator[RunFolder]:
    folder = RunFolder(plan.out or new_folder_name())
    with ExitStack() as stack:
        try:
            make_folder(folder.path)
            make_folder(folder.lock.parent, 0o700)
            stack.enter_context(alone_in(folder.lock.parent, f"{folder.path}: its run is still going"))
        except OSError as error:
            raise error if is_disk_full(error) else InputError(f"{error.filename}: {error.strerror}") from None
        if not plan.resumes:
            check_free(folder)
        # A killed broker's address would mislead the new agents, and the last launch's summary the user.
        for stale in (folder.connection, folder.summary):
            stale.unlink(missing_ok=True)
        for place in (folder.path, folder.lock.parent):
            remove_drafts(place)
        stack.callback(_leave_if_unused, folder)
        yield folder


def _leave_if_unused(folder: RunFolder) -> None:
    if folder.is_free:
        folder.lock.unlink(missing_ok=True)
        with suppress(OSError):
            folder.lock.parent.rmdir()
