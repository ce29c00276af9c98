import os
import shutil
import time

import pytest
from built_site import classroom, host, next_release, site  # noqa: F401
from jupyterlab_pages import PATIENCE_MS
from model_server import KEY, model_server
from static_host import NO_OTHER_HOST
from support import SOLUTIONS, Class, built_once, in_process

import agentlib
from agentlib.machinery import live, spending
from autograde.authoring.sample import Submissions

# A test's page is closed before optimising its code could pay, and doing so takes a fifth of its time.
SHORT_LIVED = ["--disable-gpu", "--disable-software-rasterizer", "--js-flags=--liftoff-only,--no-maglev,--no-opt"]


def pytest_itemcollected(item):
    """Whatever needs a browser or a built site is slow."""
    if {"chromium", "classroom"} & set(getattr(item, "fixturenames", [])):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def english():
    agentlib.languages.set_language("en")


@pytest.fixture
def zone():
    """Moves this computer to another time zone."""
    if not hasattr(time, "tzset"):
        pytest.skip("A process cannot change its zone on Windows.")
    with pytest.MonkeyPatch.context() as patch:

        def move(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield move
    time.tzset()


@pytest.fixture
def server(monkeypatch):
    """Live mode is let through, to this server alone."""
    with model_server() as server:
        monkeypatch.delenv("AGENTLIB_OFFLINE")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.address)
        monkeypatch.setenv("AGENTLIB_LOCAL_URL", server.address)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(spending, "meter", spending.Meter())
        monkeypatch.setattr(live, "_typed_key", None)
        yield server


@pytest.fixture(scope="session")
def pristine_class(tmp_path_factory):
    """A lesson with no SDK, one with a written answer, and one with the SDK."""

    def build(folder):
        for lesson in ("03_shared_state", "09_rule_agent", "12_agent_loop"):
            shutil.copytree(SOLUTIONS / lesson, folder / "solutions" / lesson)
        in_process("class", folder / "class", "--from", folder / "solutions", "--lang", "en", cwd=folder)

    return built_once(tmp_path_factory, "pristine", build) / "class"


@pytest.fixture
def room(pristine_class, tmp_path):
    return Class(shutil.copytree(pristine_class, tmp_path / "우리 반 class"))


@pytest.fixture(scope="session")
def new_room(pristine_class, tmp_path_factory):
    return lambda: Class(shutil.copytree(pristine_class, tmp_path_factory.mktemp("room") / "우리 반 class"))


@pytest.fixture(scope="session")
def lesson03():
    return Submissions(SOLUTIONS, "03_shared_state")


@pytest.fixture(scope="session")
def chromium():
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium is on PATH. Install it, or set CHROMIUM.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium, {"executable_path": path, "args": NO_OTHER_HOST + SHORT_LIVED}


@pytest.fixture
def page_in_browser(chromium):
    """Makes pages in real Chromium, each with an empty profile."""
    kind, options = chromium
    with kind.launch(**options) as browser:

        def new_page(**settings):
            page = browser.new_page(**{"viewport": {"width": 1200, "height": 1000}} | settings)
            page.set_default_timeout(PATIENCE_MS)
            return page

        yield new_page
