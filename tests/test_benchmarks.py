from benchmarks.interfaces.coverage import offered, untimed


def test_every_command_and_route_is_timed():
    assert {"train", "database move", "POST /v1/report/view", "GET /teacher", "GET /activity/{number}"} <= offered()
    assert not untimed()
