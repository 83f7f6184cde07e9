import os

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.common import DATA_DIR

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
