import pytest

from tests.classroom import Classroom
from tests.servers.databases import postgres, store, url  # noqa: F401


@pytest.fixture
def room(store):  # noqa: F811
    room = Classroom(store)
    room.declare()
    for learner in ("ann", "bob"):
        room.view(learner, "cells", "light")
    room.attempt("ann", "bioquiz", 0.25)
    return room
