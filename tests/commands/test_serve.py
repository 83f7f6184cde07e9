import subprocess
import sys

import httpx

from benchmarks.common import WAYPOST, environment, serving, waypost
from tests.classroom import COURSE, IDS, START, agent, catalogue, statement


def test_two_workers_agree_log_no_learner_and_stop_cleanly(tmp_path):
    env = environment(tmp_path)
    headers = {"Authorization": "Bearer " + waypost(env, "key", "create", "lms", "--scope", "lms").strip()}
    with (
        (tmp_path / "log").open("w") as log,
        serving(env, "serve", "--no-scheduler", "--workers", "2", log=log) as (server, port),
    ):

        def call(method, path, body):
            return httpx.request(method, f"http://127.0.0.1:{port}{path}", json=body, headers=headers, timeout=120)

        call("PUT", "/v1/catalogue", catalogue()).raise_for_status()
        for count, iri in enumerate(IDS.values(), 1):
            call("POST", "/xapi/statements", statement("learner-4711", "experienced", iri, START + count))
            lists = call(
                "POST", "/v1/recommendations", {"course": COURSE, "learner": agent("learner-4711"), "limit": 9}
            )
            assert len(lists.json()["next"]) == len(IDS) - count
    assert server.returncode == 0
    logged = (tmp_path / "log").read_text()
    assert "/v1/recommendations" in logged
    assert "learner-4711" not in logged


def test_a_stopped_server_leaves_everything_in_the_one_database_file(tmp_path):
    env = environment(tmp_path)
    headers = {"Authorization": "Bearer " + waypost(env, "key", "create", "lms", "--scope", "lms").strip()}
    with serving(env) as (_, port):
        url = f"http://127.0.0.1:{port}/v1/catalogue"
        httpx.put(url, json=catalogue(), headers=headers, timeout=120).raise_for_status()
    assert [path.name for path in tmp_path.glob("waypost.db*")] == ["waypost.db"]


def test_a_bad_setting_is_named(tmp_path):
    done = subprocess.run(
        [*WAYPOST, "serve"], env=environment(tmp_path, cache_records="many"), capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith("waypost: WAYPOST_CACHE_RECORDS")


def test_importing_the_command_loads_nothing_heavy():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, waypost.cli; print(*sys.modules)"], text=True)
    heavy = {"torch", "numba", "lightgbm", "sklearn", "scipy", "pandas", "litestar", "kafka", "psycopg", "distributed"}
    assert not heavy & set(loaded.split())
