"""The real app in a real Chromium. One server and one browser serve all tests; each has its own case."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from mmcore.store.case import Case
from mmcore.views.shell import case_tag

TOKEN = "test-token"
PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass
class Server:
    origin: str
    home: Path

    def new_case(self, name):
        return Case(self.home / "cases" / name, create=True)

    def address(self, page="", case=None, **query):
        query = {"token": TOKEN, **({"case": case_tag(case.folder)} if case else {}), **query}
        return f"{self.origin}/{page}?{urlencode(query)}"


@contextmanager
def running(command, home, **options):
    environment = {"LEADLIGHT_HOME": str(home), "LEADLIGHT_TOKEN": TOKEN, "LEADLIGHT_NO_BROWSER": "1"}
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, **options
    ) as app:
        try:
            address = next(line for line in app.stdout if "?token=" in line)
            yield Server(address.partition("/?token=")[0], home)
        finally:
            app.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with running([sys.executable, "-m", "mmcore", "serve"], tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if not program and not Path(playwright.chromium.executable_path).exists():
            subprocess.run(
                [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], check=False
            )
        try:
            chromium = playwright.chromium.launch(
                executable_path=program or playwright.chromium.executable_path
            )
        except Error as error:
            pytest.fail(
                f"Install Chromium (such as `apt install chromium`), or set CHROMIUM to its path. {error}"
            )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, server):
    with watched_tab(browser, server) as tab:
        yield tab


@contextmanager
def watched_tab(browser, server):
    """A fresh tab. The test fails if the page shows a crash or asks for anything outside the app."""
    context = browser.new_context(viewport={"width": 1366, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    outside = []

    def is_outside(url):
        return urlsplit(url).scheme in ("http", "https") and not url.startswith(server.origin + "/")

    context.on("request", lambda request: is_outside(request.url) and outside.append(request.url))
    context.route(is_outside, lambda route: route.abort())
    tab = context.new_page()
    yield tab
    crashes = tab.get_by_test_id("stException").count()
    context.close()
    assert (outside, crashes) == ([], 0)
