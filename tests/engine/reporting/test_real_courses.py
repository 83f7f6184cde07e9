"""The report on real classes, where the outside data is at hand."""

import math

import pytest

from benchmarks.common import environment, waypost
from benchmarks.oulad import on_day
from tests.reading import TABS, Teacher
from waypost_engine.service import Engine
from waypost_engine.store import Store
from waypost_engine.training import train_course
from waypost_schemas.clock import DAY
from waypost_schemas.record import Action, Batch, Record


@pytest.fixture
def store(tmp_path):
    with Store.open(f"sqlite:///{tmp_path}/waypost.db") as store:
        yield store


def store_run(store, run):
    """Put a run's catalogue and events into a store, and return the course."""
    course, ids = run.domain.course, [*run.domain.ids, run.domain.course]
    ref = store.courses.put_catalogue("default", run.domain.catalogue)
    records = [
        Record(learner, course, ids[index], Action(action), at, score=None if math.isnan(score) else score)
        for learner, timeline in run.timelines.items()
        for index, action, at, score in timeline[["resource", "action", "time", "score"]].tolist()
    ]
    store.sink("default").write(Batch("file", 2**50, records))
    return ref


def test_a_small_class_from_a_moodle_log(data_dir, tmp_path, store):
    waypost(environment(tmp_path), "import", data_dir / "moodle-logs/edify-2-F17.csv", "--site", "https://lms.example")
    [ref] = store.courses.all()
    train_course(store, ref)
    teacher = Teacher(Engine(store), course=ref.iri)
    pages = {tab: teacher.page(tab) for tab in TABS}
    grid = pages["overview"].tables["Who has done what"]
    assert 20 <= len(grid) < 30
    assert "Jan 2018" in pages["overview"].text and "no marks yet" in pages["overview"].text
    assert 1 <= len(pages["overview"].tables["Who to contact first"]) <= 5
    assert sum(row.count("·") for row in grid[:5]) > sum(row.count("·") for row in grid[-5:])
    assert pages["material"].tables["Where learners stall"]


def test_an_open_university_course_against_its_own_tables(data_dir, store):
    import pandas as pd

    run, _, _ = on_day("AAA-2014J", 56)
    train_course(store, store_run(store, run))
    teacher = Teacher(Engine(store), lambda: run.domain.start + 56 * DAY, run.domain.course)
    stays = pd.read_parquet(data_dir / "oulad/studentRegistration.parquet")
    stays = stays.query("code_module == 'AAA' and code_presentation == '2014J'")
    registered = set(
        stays[(stays.date_registration.fillna(0) <= 56) & (stays.date_unregistration.fillna(999) > 56)].id_student
    )
    clicks = pd.read_parquet(data_dir / "oulad/clicks/AAA-2014J.parquet").query("date < 56")
    opened = clicks[clicks.id_student.isin(registered)].groupby("id_site").id_student.nunique()

    report = teacher.data()
    assert {int(entry.learner.account.name) for entry in report.learners} == registered
    assert 3 <= len(report.clusters) <= 8 and report.patterns
    pages = [line for line in teacher.sheet("material") if "=" in line["ID"] and line["Opened by"] != "0"]
    assert {int(line["ID"].rpartition("=")[2]): int(line["Opened by"]) for line in pages} == opened.to_dict()
    assert all(len(teacher.page(tab).words) < 3000 for tab in TABS)
