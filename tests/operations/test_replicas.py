import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import msgspec

from benchmarks.common import environment, serving
from tests.classroom import COURSE, IDS, START, Classroom, agent, iso, statement, void
from tests.servers.databases import only_postgres
from waypost_engine.store import Kind, Store
from waypost_engine.training import train_course
from waypost_schemas.clock import DAY, HOUR

LEARNERS, WRITERS = range(30), 4


def term(rng):
    """Views, results and voids, in no order of time."""
    sent = []
    for _ in range(900):
        learner, at = rng.choice(LEARNERS), START + rng.randrange(20 * 24) * HOUR
        if rng.random() < 0.8:
            sent.append(statement(learner, "experienced", rng.choice(list(IDS.values())), at))
        else:
            sent.append(statement(learner, "completed", IDS["bioquiz"], at, score={"scaled": rng.randrange(5) / 4}))
    sent += [void(each) for each in rng.sample(sent, 60)]
    rng.shuffle(sent)
    return sent


@only_postgres
def test_two_api_processes_under_concurrent_writers_equal_a_rebuild(store, url, tmp_path):
    rng, at = random.Random(1), iso(START + 21 * DAY)
    sent, room = term(rng), Classroom(store)
    room.declare()
    room.send(*sent[:300])
    train_course(store, room.ref)
    headers = {"Authorization": f"Bearer {store.keys.create('test', 'lms')}"}

    def ask(client, learner):
        query = {"course": COURSE, "learner": agent(learner), "at": at, "limit": 10}
        return client.post("/v1/recommendations", json=query).raise_for_status().json()

    with ExitStack() as stack:
        ports = [stack.enter_context(serving(environment(tmp_path, database_url=url)))[1] for _ in range(2)]
        clients = [
            stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300))
            for port in ports
        ]

        def write(number):
            """Each writer also repeats a neighbour's statements, and keeps both servers' caches in use."""
            own = random.Random(number)
            share = sent[300 + number :: WRITERS] + sent[300 + (number + 1) % WRITERS :: 3 * WRITERS]
            for start in range(0, len(share), 4):
                own.choice(clients).post("/xapi/statements", json=share[start : start + 4]).raise_for_status()
                ask(own.choice(clients), own.choice(LEARNERS))

        with ThreadPoolExecutor(WRITERS) as threads:
            list(threads.map(write, range(WRITERS)))
        served = [[ask(client, learner) for learner in LEARNERS] for client in clients]

    with Store.open(f"sqlite:///{tmp_path}/clean.db") as clean:
        rebuilt = Classroom(clean)
        rebuilt.declare()
        rebuilt.send(*sorted(sent, key=lambda each: each["timestamp"]))
        assert list(clean.records.export(rebuilt.ref)) == list(store.records.export(room.ref))
        clean.documents.save_model(rebuilt.ref, store.documents.get(room.ref, Kind.MODEL), None, 0)
        expected = [msgspec.json.decode(msgspec.json.encode(rebuilt.ask(learner, at=at))) for learner in LEARNERS]
    assert any(answer["next"] for answer in expected) and any(answer["review"] for answer in expected)
    assert served[0] == served[1] == expected
