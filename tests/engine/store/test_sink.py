import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.engine.store.making import ANN, BOB, NOON, catalogue, dump, exported, held, record, write
from waypost_engine.store import Kind, Store
from waypost_schemas.catalogue import Resource
from waypost_schemas.errors import NotFound
from waypost_schemas.record import Action, Origin, Receipt, SetAside

ID = "0190b1c2-7d3e-7abc-8def-0123456789ab"


def in_each_pause(monkeypatch, action):
    """Make a gradual removal take one learner at a time, and do something between them."""
    monkeypatch.setattr("waypost_engine.store.editing._REMOVED_AT_ONCE", 1)
    monkeypatch.setattr("waypost_engine.store.editing.time", SimpleNamespace(sleep=lambda _: action()))


def test_the_first_statement_with_an_id_wins_in_either_case(store):
    assert write(store, record(statement_id=ID), record(time=NOON + 1, statement_id=ID)) == Receipt(1, 1)
    assert write(store, record(time=NOON + 2, statement_id=ID.upper())) == Receipt(known=1)
    assert held(store) == [("c", ANN, "page", NOON)]


def test_two_answers_in_one_second_count_twice(store):
    answers = [record(action=Action.ANSWERED, digest=digest) for digest in (1, 2, 1)]
    assert write(store, *answers) == Receipt(stored=2, known=1)


def test_the_blocks_score_beats_a_higher_one_from_elsewhere(store):
    write(store, record(score=0.25, origin=Origin.BLOCK))
    assert write(store, record(score=0.75)) == Receipt(known=1)
    assert [each.score for each in exported(store)] == [0.25]


def test_a_voided_event_stays_voided_when_replayed_under_a_new_id(store):
    assert write(store, voids=[ID, ID]) == Receipt(stored=1, known=1)
    write(store, record(statement_id=ID))
    assert write(store, record(statement_id=str(uuid.uuid4()))) == Receipt(known=1)
    assert held(store) == []


def test_any_of_an_events_many_ids_voids_it(store):
    for first in (0, 2_000):
        write(store, *(record(statement_id=f"id{number}") for number in range(first, first + 2_000)))
    assert len(held(store)) == 1
    write(store, voids=["id1234"])
    assert held(store) == []
    store.privacy.erase("default", ANN)
    assert dump(store)["aliases"] == []


def test_a_writer_does_not_go_by_what_it_remembers_once_another_has_changed_it(store, url):
    cat, times = "openid cat", iter(range(NOON, NOON + 100))

    def send_all():
        return write(
            store,
            *(record(who, time=next(times)) for who in (ANN, BOB, cat)),
            record(cat, resource="poll", time=next(times)),
        )

    with Store.open(url) as other:
        for dropped, change in enumerate(
            (
                lambda: other.privacy.set_consent("default", ANN, False),
                lambda: other.privacy.erase("default", BOB),
                lambda: other.courses.put_catalogue("default", catalogue(Resource("poll", anonymous=True))),
                lambda: other.courses.put_catalogue("default", catalogue(consent="opt_in")),
            )
        ):
            assert [send_all().dropped for _ in range(3)] == [dropped] * 3
            change()
    assert send_all() == Receipt(dropped=4)


def test_nothing_is_remembered_of_a_batch_that_failed(store):
    write(store, record(BOB))
    batch = [record(resource="new"), record(course=None, resource="new", time=NOON + 1)]
    with pytest.raises(TypeError):
        write(store, *batch, set_aside=[SetAside(None, "not bytes")])
    write(store, record("openid cat"))
    write(store, *batch)
    assert [each[1:3] for each in held(store)] == [(ANN, "new"), (ANN, "new"), (BOB, "page"), ("openid cat", "page")]


def test_tenants_share_no_id_void_erasure_or_resource(store):
    write(store, record(statement_id=ID), tenant="one")
    write(store, record(statement_id=ID), record(course=None, time=NOON + 1), voids=[ID], tenant="two")
    store.privacy.erase("two", ANN)
    write(store, record(course=None, time=NOON + 2), tenant="three")
    assert [held(store, tenant) for tenant in ("one", "two", "three")] == [[("c", ANN, "page", NOON)], [], []]


def test_a_waiting_record_joins_the_course_once_a_catalogue_lists_its_resource(store):
    assert write(store, record(course=None)) == Receipt(stored=1)
    assert (store.courses.all(), store.records.unplaced_resources()) == ([], 1)
    store.courses.put_catalogue("default", catalogue("page"))
    assert (held(store), store.records.unplaced_resources()) == ([("c", ANN, "page", NOON)], 0)


def test_deleting_one_of_two_claimants_gives_waiting_records_to_the_other(store):
    write(store, record(course=None))
    refs = [store.courses.put_catalogue("default", catalogue("page", course=course)) for course in "cd"]
    assert held(store) == []
    store.courses.delete(refs[0])
    assert held(store) == [("d", ANN, "page", NOON)]


@pytest.mark.parametrize("course", ["c", None])
def test_an_anonymous_resource_keeps_nothing_before_or_after(store, course):
    write(store, record(course=course, statement_id=ID))
    store.courses.put_catalogue("default", catalogue(Resource("page", anonymous=True)))
    store.courses.put_catalogue("default", catalogue("another"))
    assert write(store, record(BOB, course)) == Receipt(dropped=1)
    assert dump(store)["records"] == dump(store)["aliases"] == []


def test_a_deleted_course_leaves_nothing_and_its_id_is_not_used_again(store, monkeypatch):
    monkeypatch.setattr("waypost_engine.store.editing._REMOVED_AT_ONCE", 1)
    write(store, record(statement_id=ID), record(course=None, time=NOON + 1))
    ref = store.courses.put_catalogue("default", catalogue("page", members=[BOB]))
    store.courses.save_snapshot(ref)
    store.courses.delete(ref)
    assert not any(dump(store)[name] for name in ("records", "aliases", "documents", "snapshots", "members"))
    with pytest.raises(NotFound):
        store.courses.changes(ref, 1)
    assert write(store, record(statement_id=ID)) == Receipt(stored=1)
    assert store.courses.find("default", "c").id > ref.id


def test_a_course_is_deleted_in_turns_even_if_its_records_named_no_course(store, monkeypatch):
    write(store, record(ANN, None), record(BOB, None), record(BOB, None, "elsewhere"))
    ref, counts = store.courses.put_catalogue("default", catalogue("page")), []
    in_each_pause(monkeypatch, lambda: counts.append(len(dump(store)["records"])))
    store.courses.delete(ref)
    assert (counts, len(dump(store)["records"])) == ([4, 2], 1)


@pytest.mark.parametrize("course", ["c", None])
def test_a_deletion_that_its_retry_overtakes_spares_what_comes_after(store, monkeypatch, course):
    write(store, record(ANN, course), record(BOB, course))
    ref = store.courses.put_catalogue("default", catalogue("page"))

    def retry_and_begin_again():
        in_each_pause(monkeypatch, lambda: None)
        store.courses.delete(ref)
        store.courses.put_catalogue("default", catalogue("page"))
        write(store, record(ANN, course), record(BOB, course))

    in_each_pause(monkeypatch, retry_and_begin_again)
    store.courses.delete(ref)
    assert sorted(held(store)) == [("c", ANN, "page", NOON), ("c", BOB, "page", NOON)]


def test_a_statement_is_set_aside_once_and_expires_from_its_first_arrival(store):
    write(store, set_aside=[SetAside(b"\0{", "first")] * 2)
    write(store, set_aside=[SetAside(b"\0{", "second"), SetAside(b"[", "other")], received=NOON + 9)
    write(store, set_aside=[SetAside(b"\0{", "theirs")], tenant="other")
    assert sorted((each.reason, each.received) for each in store.aside.list("default")) == [
        ("other", NOON + 9),
        ("second", NOON),
    ]
    assert store.aside.purge("default", NOON + 1) == 1
    assert store.aside.delete("default", [each.id for each in store.aside.list("other")]) == 0
    assert store.aside.counts() == {"default": 1, "other": 1}


def test_long_and_awkward_names_are_kept_as_they_are(store):
    name = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(2_000)) + "'\"?%s{},\\"
    write(store, record(f"openid {name}", name, name + "r", part="NULL", statement_id=name))
    (found,) = exported(store)
    assert (found.learner.openid, found.course, found.resource, found.part) == (name, name, name + "r", "NULL")


def test_only_what_a_model_learns_from_makes_a_course_stale(store):
    ref = store.courses.put_catalogue("default", catalogue("page"))
    assert store.courses.stale() == [ref]
    assert store.documents.save_model(ref, b"model", b"groups", store.courses.changes(ref).version)
    version = store.courses.changes(ref).version
    store.courses.put_catalogue("default", catalogue("page"))
    store.documents.update(ref, Kind.SETTINGS, lambda _: b"{}", ANN)
    assert store.courses.stale() == []
    assert store.courses.changes(ref, version).documents == {(Kind.SETTINGS, ANN): b"{}"}
    write(store, record(resource="c", action=Action.PASSED))
    assert store.courses.stale() == store.courses.finished("default") == [ref]


def test_a_model_of_another_format_is_stale(store):
    ref = store.courses.put_catalogue("default", catalogue("page"))
    store.documents.save_model(ref, b"model", None, store.courses.changes(ref).version)
    with store.database.writing() as tx:
        tx.run("UPDATE courses SET model_format = model_format + 1")
    assert store.courses.stale() == [ref]


def test_concurrent_writers_count_each_event_once_and_lose_no_update(store, url):
    ref = store.courses.ensure("default", "counter")

    def send(seed):
        with Store.open(url) as own:
            stored = 0
            for n in range(30):
                made = [
                    record(f"openid {n % 3}", f"c{(n + k) % 4}", f"r{n}-{k}", statement_id=f"{n}-{k}") for k in (0, 1)
                ]
                made.append(record(course=None, resource=f"r{(n + seed) % 30}-0"))
                stored += write(own, *made[: 2 + (seed == 0)][:: 1 if seed % 2 else -1]).stored
                own.documents.update(ref, Kind.CONTROLS, lambda old: b"%d" % (int(old or 0) + 1))
            return stored

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(send, range(4))) == len(held(store)) == 90
    assert store.documents.get(ref, Kind.CONTROLS) == b"120"
