import os
import signal
import subprocess

import pytest
from hypothesis import settings

from dsl.plugins import declarations
from tests.support import ARC_MINDS, PATIENCE_SECONDS, SOCIETY, raised, wait_until

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background jobs ignore Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["ARC_SOCIETY_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["ARC_SOCIETY_GUESTS"] = str(tmp_path_factory.mktemp("guests"))


class Command:
    """A `society` command in the background."""

    def __init__(self, arguments, errors_path, prefix):
        self._errors_path = errors_path
        with errors_path.open("w") as errors:
            self.process = subprocess.Popen([*prefix, *SOCIETY, *map(str, arguments)], stdout=errors, stderr=errors)

    @property
    def output(self):
        return self._errors_path.read_text()

    def wait_for(self, text):
        wait_until(lambda: text in self.output or self.process.poll() is not None)
        assert text in self.output

    def wait(self):
        return self.process.wait(PATIENCE_SECONDS)


@pytest.fixture
def start(tmp_path):
    commands = []

    def start(*arguments, prefix=()):
        commands.append(Command(arguments, tmp_path / f"output-{len(commands)}.txt", prefix))
        return commands[-1]

    yield start
    for command in commands:
        command.process.kill()
        command.process.wait()


@pytest.fixture
def no_scripts_own():
    """What a test declares by itself does not outlast it."""
    yield
    declarations._scripts_own.clear()
    declarations._update_tables()


@pytest.fixture(scope="session")
def kernels():
    for name in (*ARC_MINDS, "core"):
        raised(name)
