"""Fixtures for tests in a real Moodle. MOODLE_DIR names a throwaway site with the block installed.

The tests overwrite the block's settings, and add users and courses that they do not remove.
"""

import json
import os
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.moodle.site import BLOCK, PASSWORD, Backend, Site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The site, without a web server or a backend."""
    if not (directory := os.environ.get("MOODLE_DIR")):
        pytest.skip("needs an installed Moodle: set MOODLE_DIR")
    site = Site(directory, tmp_path_factory.mktemp("moodle"))
    if urlsplit(site.url).hostname != "127.0.0.1":
        pytest.fail(f"{site.url} is not at 127.0.0.1, so it may be a site that people use")
    installed = Path(site.dirroot) / "blocks" / "waypost"
    for source in BLOCK.rglob("*.php"):
        copy = installed / source.relative_to(BLOCK)
        if not copy.is_file() or copy.read_bytes() != source.read_bytes():
            pytest.fail(f"{copy} differs from the checkout: install the block again")
    site.php("refresh_block();")
    return site


@pytest.fixture(scope="session")
def backend(tmp_path_factory, site):
    backend = Backend(tmp_path_factory.mktemp("backend"))
    backend.start()
    yield backend
    backend.stop()


@pytest.fixture(scope="session")
def web_server(site):
    with site.served():
        yield


@pytest.fixture
def moodle(site, backend, web_server):
    """The site, served, and connected to the backend with default settings and no course using Waypost."""
    site.php("connect_block($url, $key);", url=backend.url, key=backend.key)
    return site


@pytest.fixture
def course(moodle):
    """A new course with the block, and new users. See make_course() in php/helpers.php."""
    made = moodle.php("return make_course($password);", password=PASSWORD)
    course = json.loads(json.dumps(made), object_hook=lambda fields: SimpleNamespace(**fields))
    for user in (course.teacher, course.admin, *course.students):
        user.agent = {"account": {"homePage": moodle.url, "name": str(user.id)}}
    return course


@pytest.fixture
def login(site, moodle, chromium):
    """login(user, **options of a browser context) gives a blank page in a session of that user's."""
    contexts = []

    def login(user, **options):
        contexts.append(context := chromium.new_context(base_url=moodle.url, **options))
        context.set_default_timeout(60_000)
        form = context.request.get(f"{moodle.url}/login/index.php").text()
        token = form.split('name="logintoken" value="')[1].split('"')[0]
        fields = {"username": user.username, "password": PASSWORD, "logintoken": token}
        answer = context.request.post(f"{moodle.url}/login/index.php", form=fields, max_redirects=0)
        assert "testsession" in answer.headers.get("location", ""), answer.text()
        return context.new_page()

    yield login
    for context in contexts:
        context.close()
