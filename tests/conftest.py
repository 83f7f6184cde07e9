import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.common import DATA_DIR, environment, serving

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def missing(reason):
    """Skip for want of a server or a program. CI installs them all, so there it is a failure."""
    if os.environ.get("WAYPOST_TEST_REQUIRE_SERVERS"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def data_dir():
    if not DATA_DIR.is_dir():
        pytest.skip("needs the outside data: set WAYPOST_DATA_DIR")
    return DATA_DIR


@pytest.fixture
def room(tmp_path):
    """The small course of tests/classroom.py, declared, with nobody in it yet."""
    from tests.classroom import Classroom
    from waypost_engine.store import Store

    with Store.open(f"sqlite:///{tmp_path}/room.db") as store:
        classroom = Classroom(store)
        classroom.declare()
        yield classroom


@pytest.fixture(scope="session")
def chromium():
    """One browser for the whole run, which can reach loopback alone."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("needs Chromium on PATH")
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        yield (browser := playwright.chromium.launch(executable_path=program, args=[loopback_only]))
        browser.close()


@pytest.fixture(scope="session")
def demo_url(tmp_path_factory):
    """A running `waypost demo`. Tests share it, so undo any teacher's control that you set."""
    with serving(environment(tmp_path_factory.mktemp("demo")), "demo") as (_, port):
        yield f"http://127.0.0.1:{port}"
