import pytest

from tests.conftest import missing
from tests.servers.broker import Broker
from tests.servers.databases import postgres  # noqa: F401
from tests.servers.process import is_installed
from tests.servers.ralph import Mongo
from waypost_engine.store import Store


@pytest.fixture
def store(tmp_path):
    """The database of an installation whose home is `tmp_path`."""
    with Store.open(f"sqlite:///{tmp_path / 'waypost.db'}") as opened:
        yield opened


@pytest.fixture(scope="module")
def broker():
    if not is_installed("kafka"):
        missing("needs Apache Kafka: run .ci/install-servers")
    with Broker() as running:
        yield running


@pytest.fixture(scope="module")
def mongo():
    if not is_installed("ralph", "mongodb"):
        missing("needs Ralph and MongoDB: run .ci/install-servers")
    with Mongo() as running:
        yield running
