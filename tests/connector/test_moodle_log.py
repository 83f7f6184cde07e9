import csv
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from tests.connector.support import COURSE, PAGE, QUIZ, SITE, Collector, key, record_of, statement
from waypost_connector.sources.files import import_file
from waypost_connector.sources.log_times import DateOrder
from waypost_connector.sources.moodle_log import LogOptions
from waypost_schemas.clock import from_ms
from waypost_schemas.record import Action, Origin, Receipt

HEADER = ["Time", "User full name", "Affected user", "Event context", "Component", "Event name", "Description"]
OPTIONS = LogOptions(SITE + "/")
VIEWED = "The user with id '5' viewed the 'page' activity with course module id '1'."


def row(time="1/03/24, 12:00:07", description=VIEWED, context="Page: Mean &amp; médian", name="Bo Béta"):
    return [time, name, "-", context, "Page", "Something", description]


def course_row(time="1/03/24, 11:59:00", number=2):
    return row(time, f"The user with id '5' viewed the course with id '{number}'.", "Course: Stats")


@pytest.fixture
def read(tmp_path):
    def run(rows, options=OPTIONS, header=(HEADER,), encoding="utf-8-sig", **dialect):
        with (tmp_path / "log.csv").open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows([*header, *rows])
        sink = Collector()
        return import_file(tmp_path / "log.csv", sink, options), sink

    return run


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"encoding": "cp1252", "delimiter": ";"},
        {"delimiter": "\t", "lineterminator": "\r"},
        {"header": [["Logs of Stats"], [], [name.upper() for name in HEADER], [""] * 7]},
        {"header": [["Zeit", "Name", "Betroffen", "Kontext", "Komponente", "Ereignis", "Beschreibung"]]},
    ],
)
def test_a_log_as_people_save_it_gives_the_record_that_a_statement_would(read, saved):
    result, sink = read([row(), course_row()], **saved)
    assert (result.receipt, result.error) == (Receipt(stored=2), "")
    assert key(sink.records[0]) == key(record_of(statement(timestamp="2024-03-01T12:00:07Z")))
    assert (sink.records[0].course, sink.records[0].origin) == (COURSE, Origin.LOG)
    assert {seen.id: seen.title for seen in sink.resources} == {COURSE: "Stats", PAGE: "Mean & médian"}


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["1/03/24, 14:05"], "2024-03-01 14:05"),
        (["03/1/24, 14:05"], "2024-03-01 14:05"),
        (["01/03/2024 14:05", "28/02/2024 09:00"], "2024-03-01 14:05"),
        (["3/1/24 2:05 PM", "2/28/24 9:00 AM"], "2024-03-01 14:05"),
        (["01/03/2024 14:05", "10/02/2024 09:00", "05/02/2024 09:00"], "2024-03-01 14:05"),
        (["01.03.24 14:05"], "2024-03-01 14:05"),
        (["2024-03-01 14:05:00"], "2024-03-01 14:05"),
        (["2024-03-01T15:05:00+01:00"], "2024-03-01 14:05"),
        (["Friday, 1 March 2024, 2:05 PM"], "2024-03-01 14:05"),
        (["Mar 1, 2024 12:05 AM"], "2024-03-01 00:05"),
        (["45352.586806"], "2024-03-01 14:05"),
    ],
)
def test_date_spellings(read, times, first):
    _, sink = read([row(time) for time in times])
    assert f"{from_ms(sink.records[0].time):%Y-%m-%d %H:%M}" == first
    assert sink.records[0].origin == Origin.LOG_MINUTE


def test_doubtful_dates_are_never_guessed(read):
    result, sink = read([row("01/03/2024 14:05")])
    assert "01/03/2024" in result.error and "--date-order dmy or --date-order mdy" in result.error
    assert not sink.records
    _, sink = read([row("01/03/2024 14:05")], replace(OPTIONS, date_order=DateOrder.MDY))
    assert from_ms(sink.records[0].time).month == 1


def test_the_zone_follows_summer_time(read):
    _, sink = read([row("1/07/24, 12:00"), row("1/03/24, 12:00")], replace(OPTIONS, zone=ZoneInfo("Europe/Paris")))
    assert [from_ms(record.time).hour for record in sink.records] == [10, 11]


def test_every_row_is_accounted_for(read):
    graded = "The user with id '3' has graded the submission '2' for the user with id '5' for the assignment with "
    result, sink = read(
        [
            row(description=graded + "course module id '7'."),
            row(name="Tara Teacher as Bo Béta"),
            row(description=VIEWED.replace("page", "feedback")),
            row(description=VIEWED.replace("'5'", "'0'")),
            row(description="User viewed their submission inbox at course: 502"),
            row("########"),
        ]
    )
    assert result.receipt == Receipt(stored=1, dropped=4, set_aside=1)
    assert (sink.records[0].learner, sink.records[0].action) == (f"account {SITE} 5", Action.SCORED)
    assert "Béta".encode() not in sink.set_aside[0].body


def test_an_attempt_has_the_key_that_logstore_gives_it(read):
    submitted = "The user with id '5' has submitted the attempt with id '3' for the quiz with course module id '8'."
    _, sink = read([row("1/03/24, 12:00:00", submitted), row()])
    around = {"other": {"id": f"{SITE}/mod/quiz/attempt.php?attempt=3&cmid=8"}}
    sent = statement("completed", QUIZ, event="\\mod_quiz\\event\\attempt_submitted")
    sent["context"]["contextActivities"] = around
    assert key(sink.records[0]) == key(record_of(sent))


def test_a_log_of_several_courses_leaves_its_activities_to_be_placed(read):
    result, sink = read([row(), course_row(), course_row(number=3)])
    assert result.lacks_course
    assert [record.course for record in sink.records] == [None, COURSE, COURSE.replace("=2", "=3")]
    assert read([row()], replace(OPTIONS, course="2"))[1].records[0].course == COURSE


def test_a_log_without_descriptions_is_refused(read):
    assert "lacks the column Description" in read([row()[:6]], header=[HEADER[:6]])[0].error
    assert "Description column is empty" in read([row(description="")])[0].error


def test_an_editors_quotes_and_spaces_change_nothing(read):
    assert read([row(description=VIEWED.replace("'", "’").replace(" ", "\xa0"))])[0].receipt == Receipt(stored=1)


def test_the_site_must_be_given(read):
    assert "--site" in read([row()], LogOptions())[0].error


def test_a_workbook_with_real_dates_and_escaped_text(tmp_path):
    book, sink = openpyxl.Workbook(), Collector()
    book.active.append(HEADER)
    book.active.append(row(datetime(2024, 3, 1, 12, 0, 7), VIEWED.replace("'", "&#039;")))
    book.save(tmp_path / "log.xlsx")
    import_file(tmp_path / "log.xlsx", sink, OPTIONS)
    assert list(map(key, sink.records)) == [key(record_of(statement(timestamp="2024-03-01T12:00:07Z")))]
