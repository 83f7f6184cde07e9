"""Fixtures that run a test on SQLite and on PostgreSQL. A conftest imports them."""

import importlib.util

import pytest

from tests.conftest import missing
from tests.servers.postgres import Postgres, binaries
from waypost_engine.store import Store

only_sqlite = pytest.mark.parametrize("url", ["sqlite"], indirect=True)
only_postgres = pytest.mark.parametrize("url", ["postgresql"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not (binaries() and importlib.util.find_spec("psycopg")):
        missing("needs PostgreSQL's server programs and the postgres extra")
    with Postgres(durable=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """Of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'waypost.db'}"
    return request.getfixturevalue("postgres").database()


@pytest.fixture
def store(url):
    with Store.open(url) as opened:
        yield opened
