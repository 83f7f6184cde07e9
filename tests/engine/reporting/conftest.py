import pytest

from tests.reading import Teacher
from waypost.demo import site
from waypost_engine.service import Engine
from waypost_engine.store import Store


@pytest.fixture
def teacher(room):
    return Teacher(room.engine, lambda: room.now)


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The demo's class of 90, trained. Tests share it, so they only read."""
    with Store.open(f"sqlite:///{tmp_path_factory.mktemp('simulated')}/demo.db") as store:
        yield site.set_up(Engine(store))
