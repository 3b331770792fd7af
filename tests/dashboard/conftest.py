import re
from contextlib import contextmanager

import pytest

import society
from tests.browser import CHROMIUM, FIREFOX, headless_browser
from tests.dashboard.runs import market_tasks, roster
from tests.journals import saved, varied_run
from tests.support import PATIENCE_SECONDS, wait_until

# What Chromium logs by itself when a server has stopped or refuses an upload. The tests look at what the page says.
FAILED_REQUEST = re.compile(r"Failed to load resource: (net::ERR_|the server responded with a status of 400)")


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM or FIREFOX):
        pytest.skip("no chromium on PATH, and $CHROMIUM is not set")
    with headless_browser() as launched:
        yield launched


@contextmanager
def watched_page(browser, **options):
    """A test fails if its page logs anything, throws, or asks another machine."""
    context, troubles = browser.new_context(**options), []
    context.set_default_timeout(1000 * PATIENCE_SECONDS)
    page = context.new_page()
    page.on("console", lambda message: FAILED_REQUEST.match(message.text) or troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    local = ("http://127.0.0.1:", "file:", "data:")
    page.on("request", lambda request: request.url.startswith(local) or troubles.append(request.url))
    yield page
    context.close()
    assert not troubles


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def phone(browser):
    if FIREFOX:
        pytest.skip("swipes are sent through Chromium's own protocol")
    with watched_page(browser, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True) as page:
        yield page


@pytest.fixture
def run_dir(tmp_path):
    return saved(varied_run(), tmp_path / "run")


@pytest.fixture(scope="session")
def market(tmp_path_factory):
    """A real run with outranked bids, a shadow, a partly solved task and held-out ones."""
    folder = tmp_path_factory.mktemp("market")
    agents = roster(folder, "loud", "meek", shadow="sure")
    return society.run(market_tasks(), society=agents, out=folder / "first" / "run")


@pytest.fixture
def serve(start):
    def serve(*arguments):
        command = start(*arguments)
        command.wait_for("http://")
        command.address = wait_until(lambda: re.search(r"http://\S+/", command.output))[0]
        return command

    return serve
