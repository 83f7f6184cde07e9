"""Moodle's log export. Its ids are only in the Description column, which is in English whatever the site's language."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from waypost_connector.pipeline import Translator
from waypost_connector.profiles.moodle import MAY_BE_ANONYMOUS, attempt_digest, course_iri, module_iri
from waypost_connector.profiles.reading import Reading, Thing, clean_title
from waypost_connector.results import plausible
from waypost_connector.sources.log_times import DateOrder, LogClock
from waypost_schemas.agent import Account, Agent, learner_key
from waypost_schemas.clock import MINUTE
from waypost_schemas.errors import Invalid
from waypost_schemas.record import Action, Batch, Origin

SOURCE = "log"
_HEADER_WITHIN = 50
_COLUMNS = ("time", "userfullname", "affecteduser", "eventcontext", "component", "eventname", "description")

_USER = re.compile(r"The user with (?:the )?id '([1-9]\d{0,18})' (?:has )?")
_MODULE = re.compile(r"course module id '(\d{1,19})'")
_COURSE = re.compile(r"(?:viewed|completed|of|for|in) the course with (?:the )?id '(\d{1,19})'")
_STATUS_PAGE = "viewed the submission status page"
# What follows the user, the action it stands for, and the type of module (None: the course; "": the row names it).
_EVENTS = [
    (re.compile(pattern.replace("#", r"\d{1,19}")), action, kind)
    for pattern, action, kind in (
        (r"viewed the '(?P<kind>\w{1,64})' activity with", Action.VIEWED, ""),
        ("viewed the (?:course with|section )", Action.VIEWED, None),
        ("completed the course with", Action.COMPLETED, None),
        ("viewed the chapter with id '(?P<chapter>#)' for the book", Action.VIEWED, "book"),
        ("viewed the discussion with id '#' in the forum", Action.VIEWED, "forum"),
        ("created the (?:post|discussion) with id .*in the forum", Action.POSTED, "forum"),
        ("started the attempt with id '(?P<attempt>#)' for the quiz", Action.STARTED, "quiz"),
        ("submitted the attempt with id '(?P<attempt>#)' for the quiz", Action.COMPLETED, "quiz"),
        (_STATUS_PAGE, Action.VIEWED, "assign"),
        ("submitted the submission with id '#' for the assignment", Action.SUBMITTED, "assign"),
        ("graded the submission '#' for the user with id '(?P<user>#)' for the assignment", Action.SCORED, "assign"),
        ("viewed the content page with id '(?P<page>#)' in the lesson", Action.VIEWED, "lesson"),
        ("(?:started|restarted|resumed) .*the lesson", Action.STARTED, "lesson"),
        ("ended the lesson", Action.COMPLETED, "lesson"),
        ("viewed the page with id '#' for the wiki", Action.VIEWED, "wiki"),
        ("viewed the glossary entry", Action.VIEWED, "glossary"),
        ("launched the sco", Action.STARTED, "scorm"),
    )
]


@dataclass(frozen=True)
class LogOptions:
    """What an export does not say about itself."""

    site: str | None = None
    zone: tzinfo = UTC
    date_order: DateOrder | None = None
    course: str | None = None  # its number


class _Row(NamedTuple):
    time: str
    user: str
    context: str
    description: str


class MoodleLog:
    """Goes through the rows twice: first to learn the file's date format and its course, then to translate them."""

    def __init__(self, table: Callable[[], Iterator[list[str]]], options: LogOptions) -> None:
        self._table = table
        self._header, self._places, is_english = _find_header(table())
        if not options.site:
            raise Invalid("a Moodle log does not name its site: give --site, as in --site https://moodle.example.edu")
        self._site = options.site.rstrip("/")
        self._courses: dict[str, str] = {}  # titles by number
        self.row_count = self._described = 0
        self._clock = LogClock(self._survey(), options.zone, options.date_order, is_english)
        if self.row_count and not self._described:
            raise Invalid("its Description column is empty, and only that says who did what")
        if not self._courses and not is_english:
            raise _not_a_log()
        self._course = options.course or (next(iter(self._courses)) if len(self._courses) == 1 else None)
        self._reading = lru_cache(maxsize=16_384)(self._read)
        self._learner = lru_cache(maxsize=16_384)(lambda user: learner_key(Agent(Account(self._site, user))))

    @property
    def knows_course(self) -> bool:
        return self._course is not None

    def batches(self, size: int) -> Iterator[Batch]:
        rows = self._rows()
        while some := list(islice(rows, size)):
            translator = Translator(SOURCE)
            for row in some:
                self._take(row, translator)
            yield translator.finish()

    def _rows(self) -> Iterator[_Row]:
        table = self._table()
        next(cells for cells in table if cells == self._header)
        for cells in table:
            if any(cells) and cells != self._header:
                time, user, context, description = (cells[i] if 0 <= i < len(cells) else "" for i in self._places)
                yield _Row(time, user, context, _plain(description))

    def _survey(self) -> Iterator[str]:
        for row in self._rows():
            self.row_count += 1
            self._described += bool(row.description)
            if course := _COURSE.search(row.description):
                is_view = f"viewed the course with id '{course[1]}'" in row.description
                self._courses[course[1]] = self._courses.get(course[1]) or (_title(row.context) if is_view else "")
            yield row.time

    def _take(self, row: _Row, translator: Translator) -> None:
        user = _USER.match(row.description)
        # "Ann as Bob" is what Ann did while logged in as Bob.
        found = self._reading(row.description[user.end() :], row.context) if user and " as " not in row.user else None
        if not user or not found:
            translator.batch.dropped += 1
            return
        reading, action, other_user = found
        learner = self._learner(other_user or user[1])
        try:
            time = plausible(self._clock.read(row.time), translator.batch.received)
        except Invalid as error:
            translator.set_aside(f"{row.time}\t{row.description}".encode(), str(error), learner)
            return
        time -= time % MINUTE if reading.origin == Origin.LOG_MINUTE else 0
        translator.record(reading, action, learner, time, reading.digest or 0)

    def _read(self, what: str, context: str) -> tuple[Reading, Action, str | None] | None:
        event = next(((found, action, kind) for rule, action, kind in _EVENTS if (found := rule.match(what))), None)
        if event is None:
            return None
        found, action, kind = event
        named = found.groupdict()
        number = own[1] if (own := _COURSE.search(what)) else self._course
        course = Thing(course_iri(self._site, number), "course", self._courses.get(number, "")) if number else None
        resource = course
        if kind is not None:
            kind, cmid = kind or named["kind"], _MODULE.search(what)
            is_known = cmid and kind not in MAY_BE_ANONYMOUS
            resource = (
                Thing(module_iri(self._site, kind, cmid[1]), kind, _title(context)) if cmid and is_known else None
            )
        if resource is None:
            return None
        part = next((Thing(f"{word}:{named[word]}") for word in ("chapter", "page") if word in named), None)
        # Old Moodles log an assignment's status page but not its view, and new ones both: the former gives way.
        origin = Origin.LOG_MINUTE if self._clock.by_minute or what.startswith(_STATUS_PAGE) else Origin.LOG
        digest = attempt_digest(named["attempt"]) if "attempt" in named else 0
        return Reading(action, course, resource, part, origin, digest), action, named.get("user")


def _find_header(table: Iterator[list[str]]) -> tuple[list[str], list[int], bool]:
    """The header, the places of _Row's columns in it, and whether it is in English. Other languages go by position."""
    head = list(islice(table, _HEADER_WITHIN))
    for cells in head:
        names = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
        if "time" in names and "description" in names:
            wanted = ("time", "userfullname", "eventcontext", "description")
            return cells, [names.index(name) if name in names else -1 for name in wanted], True
        if "eventcontext" in names:
            raise Invalid(f"this Moodle log lacks the column {'Description' if 'time' in names else 'Time'}")
    for cells in head:
        if len(cells) >= len(_COLUMNS) and all(cells[: len(_COLUMNS)]) and not _USER.match(cells[6]):
            return cells, [0, 1, 3, 6], False
        if any(map(_USER.match, cells)):
            break
    raise _not_a_log()


def _not_a_log() -> Invalid:
    return Invalid(
        "it is neither xAPI statements (JSON or JSON Lines, in UTF-8) nor a Moodle log export "
        "(CSV or xlsx, with a header row and the columns Time and Description)"
    )


def _plain(description: str) -> str:
    """Without the escapes of Moodle's xlsx, and the quotes and spaces that editors put in."""
    return " ".join(html.unescape(description).replace("’", "'").replace("‘", "'").split())


def _title(context: str) -> str:
    """Of "Page: Mean &amp; median". A module that has been deleted since has only "Other"."""
    return clean_title(html.unescape(context.partition(": ")[2]))
