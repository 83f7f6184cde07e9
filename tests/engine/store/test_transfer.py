import pytest

from tests.engine.store.making import ANN, BOB, NOON, catalogue, dump, held, record, write
from waypost_engine.store import Impression, Kind, Store, transfer
from waypost_schemas.errors import Invalid
from waypost_schemas.record import Receipt, SetAside


def fill(store):
    """Put something in every table."""
    ref = store.courses.put_catalogue("default", catalogue("page", members=[ANN]))
    made = [record(statement_id="a", score=1 / 3, digest=-(2**63)), record(BOB), record(BOB, None, "waiting")]
    write(store, *made, voids=["early"], set_aside=[SetAside(b"\0\xff", "bad")])
    store.privacy.erase("default", "openid gone")
    store.privacy.set_consent("default", ANN, True)
    store.impressions.add(ref, [Impression(ANN, "page", "popular", NOON)])
    for body in (b"{}", None):
        store.documents.update(ref, Kind.CONTROLS, lambda _, body=body: body)
    store.courses.save_snapshot(ref)
    write(store, record(BOB, score=1.0))
    store.sources.put("default", "cursor", b"")
    store.keys.create("moodle", "lms")
    assert all(dump(store).values())


def test_an_installation_moves_to_postgres_and_back_row_for_row(postgres, tmp_path):
    urls = (f"sqlite:///{tmp_path}/a.db", postgres.database(), f"sqlite:///{tmp_path}/b.db")
    with Store.open(urls[0]) as first, Store.open(urls[1]) as second, Store.open(urls[2]) as third:
        fill(first)
        assert transfer.copy(first, second) == transfer.copy(second, third) == 3
        assert dump(first) == dump(second) == dump(third)
        for store in (second, third):
            new = record("openid new", "d", "new")
            assert write(store, record(statement_id="a"), new, set_aside=[SetAside(b"", "bad")]) == Receipt(1, 1, 0, 1)


def test_a_backup_taken_during_a_write_restores_as_it_was(store, tmp_path):
    fill(store)
    before, path = store.privacy.export("default", BOB), tmp_path / "a backup?#.db"
    with store.database.writing() as tx:
        tx.run("DELETE FROM records")
        transfer.backup(store, path)
    saved = path.read_bytes()
    write(store, record("openid later"))
    ref = store.courses.find("default", "c")
    version = store.courses.changes(ref).version
    assert transfer.restore(store, path) == 3
    assert store.privacy.export("default", BOB) == before
    changes = store.courses.changes(ref, version)
    assert changes.whole and changes.replaced.keys() == {ANN, BOB}
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved, 0o600)


def test_restoring_upholds_later_erasures_and_refusals(store, tmp_path):
    fill(store)
    transfer.backup(store, tmp_path / "backup.db")
    store.privacy.erase("default", BOB)
    store.privacy.set_consent("default", ANN, False)
    transfer.restore(store, tmp_path / "backup.db")
    assert "bob-2846" not in repr(dump(store)) and held(store) == []
    assert store.courses.changes(store.courses.find("default", "c")).replaced == {}
    assert write(store, record(BOB)) == Receipt(dropped=1)


def test_a_backup_from_a_newer_version_is_refused(store, tmp_path):
    with Store.open(f"sqlite:///{tmp_path}/newer.db") as newer, newer.database.writing() as tx:
        tx.run("UPDATE waypost_schema SET version_num = '9999'")
    with pytest.raises(Invalid, match="newer Waypost"):
        transfer.restore(store, tmp_path / "newer.db")


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_cut_backup_is_refused_and_nothing_is_lost(store, tmp_path, keep):
    fill(store)
    before, path = dump(store), tmp_path / "backup.db"
    transfer.backup(store, path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * keep)])
    with pytest.raises(Invalid, match=r"backup\.db"):
        transfer.restore(store, path)
    assert dump(store) == before
