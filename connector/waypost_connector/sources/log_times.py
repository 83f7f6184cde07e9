"""The times in a Moodle log export: in the downloading user's zone and date format, or as a spreadsheet saved them.

The order of day, month and year is settled once for the whole file, from evidence, and never guessed.
"""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from functools import lru_cache

from waypost_schemas.clock import to_ms
from waypost_schemas.errors import Invalid


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


_Fields = tuple[str, str, str]
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r"(\d{1,2})[:.h](\d\d)(?:[:.](\d\d)(?:\.\d+)?)?\s*(?:([ap])\.?\s?m\.?)?\s*(z|utc|[+-]\d\d:?\d\d)?"
_FIELD = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_STAMP = re.compile(rf"(?:[a-z]+,\s+)??{_FIELD}([-/., ]+){_FIELD}[-/., ]+(\d{{1,4}})\.?(,\s*|\s+|t){_CLOCK}")
_SERIAL = re.compile(r"\d{5}[.,]\d+")
_SERIAL_EPOCH = datetime(1899, 12, 30)


class LogClock:
    """Reads the Time column of one file, having seen all of it."""

    def __init__(self, cells: Iterable[str], zone: tzinfo, order: DateOrder | None, has_english_header: bool) -> None:
        self._zone = zone
        self.by_minute = True
        survey = _Survey(has_english_header)
        for cell in cells:
            if stamp := _STAMP.fullmatch(cell.lower()):
                survey.see(cell, stamp)
                self.by_minute &= not int(stamp[8] or 0)
            elif moment := _from_serial(cell):
                self.by_minute &= not moment.second
        self._order = order or survey.order()

    def read(self, cell: str) -> int:
        stamp = _STAMP.fullmatch(cell.lower())
        moment = _moment(stamp, self._order) if stamp else _from_serial(cell)
        if moment is None:
            raise Invalid("the time is not a date with a time of day")
        return to_ms(moment if moment.tzinfo else moment.replace(tzinfo=self._zone))


class _Survey:
    """The evidence for each order of the date's fields."""

    def __init__(self, has_english_header: bool) -> None:
        orders = [DateOrder.DMY, DateOrder.MDY] + ([] if has_english_header else [DateOrder.YMD])
        self._dates: dict[DateOrder, list[date]] = {order: [] for order in orders}  # one for each change of day
        self._last: _Fields | None = None
        self._example = ""
        self._dotted = False
        self._padded: set[int] = set()

    def see(self, cell: str, stamp: re.Match[str]) -> None:
        fields = stamp[1], stamp[3], stamp[4]
        if fields == self._last or _own_order(fields):
            return
        self._last, self._example = fields, self._example or cell
        self._dotted |= "." in stamp[2]
        if stamp[5].startswith(",") and len(fields[2]) <= 2:  # as Moodle wrote it
            self._padded |= {place for place, field in enumerate(fields) if field.startswith("0")}
        for order, dates in self._dates.items():
            if day := _date(fields, order):
                dates.append(day)

    def order(self) -> DateOrder:
        most = max(map(len, self._dates.values()))
        possible = [order for order, dates in self._dates.items() if len(dates) == most]
        tests = (
            lambda order: not self._dotted or order == DateOrder.DMY,
            lambda order: order.index("d") not in self._padded,  # Moodle pads the month with a zero, never the day
            lambda order: self._dates[order] in (sorted(self._dates[order]), sorted(self._dates[order])[::-1]),
        )
        for test in tests:
            possible = list(filter(test, possible)) or possible
        if any(self._dates[order] != self._dates[possible[0]] for order in possible):
            options = " or ".join(f"--date-order {order}" for order in possible)
            raise Invalid(f'its dates, such as "{self._example}", can be read in more than one way: give {options}')
        return possible[0]


def _own_order(fields: _Fields) -> DateOrder | None:
    """A month's name or a leading year of four digits leaves no doubt."""
    if len(fields[0]) == 4 and fields[0].isdigit():
        return DateOrder.YMD
    return DateOrder.MDY if fields[0].isalpha() else DateOrder.DMY if fields[1].isalpha() else None


@lru_cache(maxsize=1024)
def _date(fields: _Fields, order: DateOrder) -> date | None:
    named = dict(zip(_own_order(fields) or order, fields, strict=True))
    try:
        month = _MONTHS.index(named["m"][:3]) + 1 if named["m"].isalpha() else int(named["m"])
        year = int("20" + named["y"] if len(named["y"]) == 2 else named["y"])
        return date(year, month, int(named["d"])) if year > 999 else None
    except ValueError:
        return None


def _moment(stamp: re.Match[str], order: DateOrder) -> datetime | None:
    hour, minute, second, half, zone = stamp.groups()[5:]
    if not (day := _date((stamp[1], stamp[3], stamp[4]), order)):
        return None
    try:
        own_zone = datetime.strptime("Z" if zone.isalpha() else zone, "%z").tzinfo if zone else None
        hours = int(hour) % 12 + (12 if half == "p" else 0) if half else int(hour)
        return datetime.combine(day, time(hours, int(minute), int(second or 0)), own_zone)
    except ValueError:
        return None


def _from_serial(cell: str) -> datetime | None:
    """A spreadsheet's count of days, which is what a date becomes when its format is lost."""
    if not _SERIAL.fullmatch(cell):
        return None
    return _SERIAL_EPOCH + timedelta(seconds=round(float(cell.replace(",", ".")) * 86_400))
