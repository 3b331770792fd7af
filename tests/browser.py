"""A headless browser, on pages of this machine only: Chromium, or the Firefox that `$FIREFOX` names."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
FIREFOX = os.environ.get("FIREFOX")
# The panel would take the focus from the page after each download.
FIREFOX_PREFERENCES = {"browser.download.alwaysOpenPanel": False}


@contextmanager
def headless_browser():
    with sync_playwright() as playwright:
        if FIREFOX:
            # This channel speaks WebDriver BiDi to a stock Firefox; the usual one needs Playwright's own build.
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=FIREFOX_PREFERENCES
            )
        else:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        try:
            yield browser
        finally:
            browser.close()
