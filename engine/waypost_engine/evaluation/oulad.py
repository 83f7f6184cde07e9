"""The Open University Learning Analytics Dataset (Kuzilek, Hlosta and Zdrahal, 2017; CC BY 4.0) as runs.

It reads the published CSV files, or the same tables as Parquet with the clicks in `clicks/AAA-2014J.parquet`.
Demographic columns are never loaded.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.runs import timelines_of
from waypost_engine.events import COURSE, Timeline, join, new_events
from waypost_schemas.agent import Account, Agent, learner_key
from waypost_schemas.catalogue import Catalogue, Member, Resource
from waypost_schemas.clock import DAY, from_ms, to_ms
from waypost_schemas.errors import Invalid
from waypost_schemas.record import Action

SITE = "https://oulad.example"
_RUN = ["code_module", "code_presentation"]
_CLICKS = ["id_student", "id_site", "date"]
_FIRST_MONTH = {"B": 2, "J": 10}


@dataclass(frozen=True)
class Tables:
    """One run's rows, under OULAD's own column names. Dates are days from `start`."""

    start: int
    days: int
    clicks: pd.DataFrame
    vle: pd.DataFrame
    assessments: pd.DataFrame
    marks: pd.DataFrame
    students: pd.DataFrame

    def noon(self, day: Any) -> Any:
        """OULAD knows only the day, so everything on one day happens at its noon."""
        return self.start + np.asarray(day, np.int64) * DAY + DAY // 2

    def moment(self, day: float) -> datetime | None:
        return None if pd.isna(day) else from_ms(self.start + int(day) * DAY)


def agent(student: int) -> Agent:
    return Agent(account=Account(SITE, str(student)))


class Oulad:
    """A folder of OULAD's files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        courses = self._read("courses", [*_RUN, "module_presentation_length"])
        self._days = {f"{module}-{term}": int(days) for module, term, days in courses.to_numpy()}
        self.names = sorted(self._days)

    def tables(self, name: str) -> Tables:
        """The rows of a run such as "DDD-2014B"."""
        if name not in self._days:
            raise Invalid(f"{self.folder} has no run {name}; it has {', '.join(self.names)}")
        term = name.partition("-")[2]
        assessments = self._read("assessments", ["id_assessment", "assessment_type", "date"], name)
        marks = self._read("studentAssessment", ["id_assessment", "id_student", "date_submitted", "is_banked", "score"])
        stays = self._read("studentRegistration", ["id_student", "date_registration", "date_unregistration"], name)
        split = (self.folder / "clicks").is_dir()
        clicks = self._read(f"clicks/{name}", _CLICKS) if split else self._read("studentVle", _CLICKS, name)
        return Tables(
            start=to_ms(datetime(int(term[:4]), _FIRST_MONTH.get(term[4:], 1), 1, tzinfo=UTC)),
            days=self._days[name],
            clicks=clicks.drop_duplicates(),
            vle=self._read("vle", ["id_site", "activity_type"], name).sort_values("id_site"),
            assessments=assessments.sort_values(["date", "id_assessment"]),
            marks=marks[marks.id_assessment.isin(assessments.id_assessment)],
            students=self._read("studentInfo", ["id_student", "final_result"], name).merge(stays, how="left"),
        )

    def run(self, name: str, *, clicks_only: bool = False) -> Run:
        """The whole run: members, views, marks on the day of hand-in, and final results on the last day.

        With `clicks_only` there are no assessments, members or results, as in a plain log of views.
        """
        tables = self.tables(name)
        domain = Domain(f"{SITE}/course/{name}", _catalogue(name, tables, clicks_only))
        parts = [_views(tables)] if clicks_only else [_views(tables), _marks(tables), _results(tables)]
        students, owners = np.unique(np.concatenate([who for who, _ in parts]), return_inverse=True)
        events = join(events for _, events in parts)
        return Run(domain, timelines_of([learner_key(agent(student)) for student in students], owners, events))

    def _read(self, table: str, columns: list[str], run: str | None = None) -> pd.DataFrame:
        wanted = columns + _RUN if run else columns
        parquet, csv = self.folder / f"{table}.parquet", self.folder / f"{table}.csv"
        try:
            if parquet.exists():
                rows = pd.read_parquet(parquet, columns=wanted)
            else:
                rows = pd.read_csv(csv, usecols=wanted, na_values="?", dtype=dict.fromkeys(_RUN, "category"))
        except (OSError, ValueError) as error:
            raise Invalid(f"cannot read OULAD's table {table} in {self.folder}: {error}") from None
        if run:
            module, _, term = run.partition("-")
            rows = rows[(rows.code_module == module) & (rows.code_presentation == term)]
        return rows[columns]


def _catalogue(name: str, tables: Tables, clicks_only: bool) -> Catalogue:
    course = f"{SITE}/course/{name}"
    pages = [Resource(f"{SITE}/mod/{kind}/view.php?id={site}", kind, kind) for site, kind in tables.vle.to_numpy()]
    if clicks_only:
        return Catalogue(course, pages, name)
    work = [
        Resource(
            f"{SITE}/assessment/{number}",
            {"CMA": "quiz", "Exam": "exam"}.get(kind, "assign"),
            kind,
            due=tables.moment(day + 1),
        )
        for number, kind, day in tables.assessments.to_numpy()
    ]
    members = [
        Member(
            agent(row.id_student),
            since=tables.moment(row.date_registration),
            until=tables.moment(row.date_unregistration),
        )
        for row in tables.students.itertuples()
    ]
    return Catalogue(course, pages + work, name, tables.moment(0), tables.moment(tables.days), members, pass_mark=0.4)


def _views(tables: Tables) -> tuple[Any, Timeline]:
    clicks = tables.clicks[tables.clicks.id_site.isin(tables.vle.id_site)]
    events = new_events(len(clicks))
    events["time"], events["resource"] = tables.noon(clicks.date), np.searchsorted(tables.vle.id_site, clicks.id_site)
    return clicks.id_student.to_numpy(), events


def _marks(tables: Tables) -> tuple[Any, Timeline]:
    """A mark carried over from an earlier run is no sign of presence, so it is a grade and not a hand-in."""
    marks = tables.marks
    events = new_events(len(marks))
    events["time"] = tables.noon(marks.date_submitted)
    events["resource"] = len(tables.vle) + pd.Index(tables.assessments.id_assessment).get_indexer(marks.id_assessment)
    events["action"] = np.where(marks.is_banked == 1, Action.SCORED, Action.SUBMITTED)
    events["score"] = marks.score / 100
    return marks.id_student.to_numpy(), events


def _results(tables: Tables) -> tuple[Any, Timeline]:
    events = new_events(len(tables.students))
    events["time"], events["resource"] = tables.noon(tables.days), COURSE
    passed = tables.students.final_result.isin(["Pass", "Distinction"])
    events["action"] = np.where(passed, Action.PASSED, Action.FAILED)
    return tables.students.id_student.to_numpy(), events
