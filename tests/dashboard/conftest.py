import re

import pytest

from tests.browser import CHROMIUM, chromium
from tests.journals import saved, varied_run
from tests.support import PATIENCE_SECONDS, wait_until


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH, and $CHROMIUM is not set")
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A test fails if its page logs anything, throws, or asks another machine."""
    page = browser.new_page()
    page.set_default_timeout(1000 * PATIENCE_SECONDS)
    page.troubles = []
    page.on("console", lambda message: page.troubles.append(message.text))
    page.on("pageerror", lambda error: page.troubles.append(str(error)))
    local = ("http://127.0.0.1:", "file:", "data:")
    page.on("request", lambda request: request.url.startswith(local) or page.troubles.append(request.url))
    yield page
    page.close()
    assert not page.troubles


@pytest.fixture
def run_dir(tmp_path):
    return saved(varied_run(), tmp_path / "run")


@pytest.fixture
def serve(start):
    def serve(*arguments):
        command = start(*arguments)
        command.wait_for("http://")
        command.address = wait_until(lambda: re.search(r"http://\S+/", command.output))[0]
        return command

    return serve
