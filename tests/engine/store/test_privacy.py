import msgspec
import pytest

from tests.engine.store.making import ANN, BOB, NOON, catalogue, dump, held, record, write
from tests.servers.databases import only_sqlite
from waypost_engine.history import History
from waypost_engine.store import Impression, Kind, transfer
from waypost_schemas.agent import Agent, learner_key
from waypost_schemas.catalogue import Catalogue, ClosedRun, Member
from waypost_schemas.clock import DAY, MINUTE, from_ms, now
from waypost_schemas.record import Receipt, SetAside


@pytest.fixture
def ref(store):
    """A course that holds Ann and Bob in every place that can."""
    listed = catalogue("page", members=[ANN, BOB])
    ref = store.courses.put_catalogue("default", listed)
    store.documents.update(ref, Kind.RUNS, lambda _: msgspec.json.encode([ClosedRun(0, listed)]))
    for learner in (ANN, BOB):
        name = learner.split()[-1]
        aside = [
            SetAside(f"{name}'s words".encode(), "bad", learner),
            SetAside(rb'"{\"name\":\"%s\"' % name.encode(), "cut"),
        ]
        write(store, record(learner, statement_id=name), record(learner, None, time=NOON + 1), set_aside=aside)
        store.impressions.add(ref, [Impression(learner, "page", "popular", NOON)] * 2)
        store.documents.update(ref, Kind.SETTINGS, lambda _: b"{}", learner)
        store.documents.update(ref, Kind.CONTACTED, lambda _: b"%d" % NOON, learner)
    store.courses.save_snapshot(ref)
    store.documents.save_model(ref, b"model", b"groups", store.courses.changes(ref).version)
    return ref


@pytest.mark.parametrize("course", [None, "c"])
def test_erasure_reaches_every_table_and_spares_others(store, ref, course):
    bob, version = store.privacy.export("default", BOB), store.courses.changes(ref).version
    assert store.privacy.erase("default", ANN, course) == 2
    tables = dump(store)
    assert "ann-7391" not in repr(tables)
    assert [len(tables[name]) for name in ("records", "aliases", "impressions", "set_aside")] == [3, 1, 1, 2]
    assert store.privacy.export("default", BOB) == bob
    assert (tables["snapshots"], store.documents.get(ref, Kind.MODEL), store.courses.stale()) == ([], None, [ref])
    changes = store.courses.changes(ref, version)
    assert changes.whole and set(changes.replaced) == {BOB}


@only_sqlite
def test_erasure_leaves_no_trace_in_sqlites_files(store, ref, tmp_path):
    store.privacy.erase("default", ANN)
    on_disk = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"bob-2846" in on_disk and b"ann-7391" not in on_disk


def test_a_replay_brings_nobody_back_but_new_work_counts(store, ref):
    ahead = record(time=now() + MINUTE)
    write(store, ahead)
    store.privacy.erase("default", ANN)
    timeless = record(time=now() + DAY, timeless=True, digest=5)
    replay = write(store, record(), ahead, timeless, record(course=None), set_aside=[SetAside(b"x", "bad", ANN)])
    assert replay == Receipt(dropped=5)
    store.impressions.add(ref, [Impression(ANN, "page", "popular", NOON)])
    assert store.privacy.export("default", ANN).courses == []
    assert write(store, record(time=now() + 2 * MINUTE)) == Receipt(stored=1)


def test_erasure_from_one_course_or_up_to_a_time_keeps_the_rest(store):
    write(store, record(), record(time=NOON + DAY), record(course="d", resource="other"))
    store.privacy.erase("default", ANN, "c", until=NOON + 1)
    assert held(store) == [("c", ANN, "page", NOON + DAY), ("d", ANN, "other", NOON)]


def test_a_model_trained_before_an_erasure_is_refused(store, ref):
    version = store.courses.changes(ref).version
    store.privacy.erase("default", ANN)
    assert not store.documents.save_model(ref, b"learned from Ann", None, version)
    assert store.documents.get(ref, Kind.MODEL) is None


def test_a_mailbox_is_kept_only_as_a_hash_and_erased_from_broken_statements(store):
    agent = Agent(mbox="mailto:ann@example.org")
    store.courses.put_catalogue("default", Catalogue("c", [], members=[Member(agent)]))
    write(store, set_aside=[SetAside(b'{"mbox": "mailto:%s@example.org"' % name, "cut") for name in (b"ann", b"joann")])
    store.privacy.erase("default", learner_key(Agent(openid="someone else")))
    assert store.aside.count("default") == 2 and "example.org" not in repr(dump(store)["documents"])
    store.privacy.erase("default", learner_key(agent), mailbox=agent.mbox)
    assert [b"joann" in each.body for each in store.aside.list("default")] == [True]


def test_opting_out_hides_the_past_and_refuses_the_new_until_they_return(store, ref):
    version = store.courses.changes(ref).version
    store.privacy.set_consent("default", ANN, False)
    changes = store.courses.changes(ref, version)
    assert (changes.excluded, len(changes.replaced[ANN])) == ({ANN}, 0)
    assert set(store.courses.changes(ref).replaced) == {BOB}
    assert write(store, record(time=NOON + 5), set_aside=[SetAside(b"x", "bad", ANN)]) == Receipt(dropped=2)
    store.impressions.add(ref, [Impression(ANN, "page", "popular", NOON + 5)])
    assert len(store.impressions.of(ref, NOON + 1)) == 0
    store.courses.save_snapshot(ref)
    store.privacy.set_consent("default", ANN, True)
    assert len(store.courses.changes(ref).replaced[ANN]) == 2


def test_a_refusal_outlasts_erasure(store):
    store.privacy.set_consent("default", ANN, False)
    store.privacy.erase("default", ANN, until=NOON)
    assert write(store, record(time=NOON + 1)) == Receipt(dropped=1)


def test_under_opt_in_only_those_who_agreed_are_recorded(store):
    write(store, record(BOB))
    ref = store.courses.put_catalogue("default", catalogue("page", consent="opt_in", members=[ANN, BOB]))
    store.privacy.set_consent("default", ANN, True)
    assert write(store, record(), record(BOB, time=NOON + 1), record(BOB, None)) == Receipt(stored=1, dropped=2)
    assert held(store) == [("c", ANN, "page", NOON)]
    assert store.privacy.excluded(ref, [ANN, BOB]) == store.courses.changes(ref).excluded == {BOB}


def test_many_learners_documents_are_put_as_one_version(store, ref):
    version = store.courses.changes(ref).version
    store.documents.put_each(ref, Kind.CONTACTED, {ANN: None, "openid new": b"7"})
    changes = store.courses.changes(ref, version)
    assert changes.version == version + 1
    assert changes.documents == {(Kind.CONTACTED, ANN): None, (Kind.CONTACTED, "openid new"): b"7"}


def test_an_export_holds_all_of_one_learner_and_nothing_of_another(store, ref):
    export = store.privacy.export("default", ANN)
    (course,) = export.courses
    assert (len(course.records), len(course.impressions), len(export.set_aside)) == (2, 1, 1)
    assert course.settings and course.contacted and course.enrolment
    assert b"bob" not in msgspec.json.encode(export)
    assert store.privacy.export("other", ANN).courses == []


def test_retention_keeps_a_declared_member_until_the_course_has_been_over_for_as_long(store):
    store.courses.put_catalogue("default", catalogue("page", members=[ANN], end=from_ms(NOON)))
    store.privacy.expire(NOON)
    assert "ann-7391" in repr(dump(store)["documents"])
    store.privacy.expire(NOON + 1)
    assert "ann-7391" not in repr(dump(store))


def test_retention_removes_old_records_and_those_who_have_nothing_left(store):
    write(
        store, record(statement_id="old"), record(BOB), record(BOB, time=NOON + DAY), record(course=None, resource="x")
    )
    ref = store.courses.find("default", "c")
    store.documents.update(ref, Kind.SETTINGS, lambda _: b"{}", ANN)
    store.courses.save_snapshot(ref)
    assert store.privacy.expire(NOON + 1) == 3
    assert held(store) == [("c", BOB, "page", NOON + DAY)]
    tables = dump(store)
    assert "ann-7391" not in repr(tables) and tables["aliases"] == tables["snapshots"] == []
    assert store.privacy.expire(NOON + 1) == 0 and dump(store) == tables


def counts_after(store, ref, change):
    """How many events each learner has for a reader that held the course before the change, and for a new one."""
    held = History(ref.iri, store.courses.changes(ref))
    change()
    readings = store.courses.changes(ref, held.version, held.by_member), store.courses.changes(ref)
    assert readings[0].whole
    return [{learner: len(events) for learner, events in each.replaced.items()} for each in readings]


def test_after_an_erasure_a_reader_does_not_read_the_others_again(store, ref):
    def erase_and_tamper():
        store.privacy.erase("default", ANN)
        with store.database.writing() as tx:
            tx.run("DELETE FROM records")

    assert counts_after(store, ref, erase_and_tamper) == [{BOB: 2}, {}]


@pytest.mark.parametrize("returns", [False, True])
def test_a_reader_keeps_nothing_of_an_erased_learner_who_is_a_member_again(store, ref, returns):
    def erase_and_return():
        write(store, record(BOB, time=NOON + 5))
        store.privacy.erase("default", ANN)
        store.documents.update(ref, Kind.SETTINGS, lambda _: b"{}", ANN)
        write(store, record(BOB, time=NOON + 6), *[record(time=now() + MINUTE)] * returns)

    assert counts_after(store, ref, erase_and_return) == [{BOB: 4} | ({ANN: 1} if returns else {})] * 2


def test_a_reader_follows_retention_and_a_change_of_the_rule_of_consent(store, ref):
    def declare(consent):
        return lambda: store.courses.put_catalogue("default", catalogue("page", members=[ANN, BOB], consent=consent))

    store.privacy.set_consent("default", BOB, True)
    assert counts_after(store, ref, declare("opt_in")) == [{BOB: 2}] * 2
    assert counts_after(store, ref, declare("opt_out")) == [{ANN: 2, BOB: 2}] * 2
    assert counts_after(store, ref, lambda: store.privacy.expire(NOON + 1)) == [{ANN: 1, BOB: 1}] * 2


def test_a_reader_keeps_nothing_that_a_restored_backup_lacks(store, ref, tmp_path):
    transfer.backup(store, tmp_path / "backup.db")
    write(store, record(time=NOON + 5))
    assert counts_after(store, ref, lambda: transfer.restore(store, tmp_path / "backup.db")) == [{ANN: 2, BOB: 2}] * 2
    assert dump(store)["snapshots"]
