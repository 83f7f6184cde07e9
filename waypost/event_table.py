"""Reads a CSV file of events or ratings for `waypost evaluate`. A cell that cannot be read stops it, by row."""

import re
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import UTC
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from waypost_connector.sources.log_times import DateOrder, LogClock
from waypost_connector.sources.tables import csv_rows, workbook_rows
from waypost_schemas.clock import DAY, SECOND
from waypost_schemas.errors import Invalid, TooLarge

MAX_ROWS = 20_000_000
HEADER_ROWS = 20
"""How far down the header may stand."""

NAMES = {
    "learner": ("learner", "user", "student", "customer", "actor"),
    "resource": ("resource", "item", "movie", "book", "isbn", "activity", "site", "object", "product"),
    "time": ("time", "timestamp", "datetime", "createdat", "timecreated", "date", "day"),
    "rating": ("rating", "bookrating", "score", "mark", "grade", "stars"),
    "title": ("title",),
    "type": ("type",),
    "course": ("course",),
}
"""The headers that each column is known by, best first, in any case and with or without "id"."""

_BLANK = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)")
_Rows = Iterator[tuple[int, list[str]]]


def read_table(path: Path, given: Mapping[str, str], order: DateOrder | None = None) -> pd.DataFrame:
    """One column for each role found. `given` names a role's column by header, or by number if there is no header."""
    if unknown := given.keys() - NAMES.keys():
        raise Invalid(f"--column takes one of {', '.join(NAMES)}, not {min(unknown)}")
    try:
        with closing(_rows(path)) as rows:
            table = _cells(rows, given)
        for role in ("learner", "resource"):
            table[role] = _each(table[role], _name)
        if "rating" in table:
            table["rating"] = _each(table.rating, _rating)
        if "time" in table:
            table["time"] = _each(table.time, _clock(table.time, order))
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    except Invalid as error:
        raise type(error)(f"{path}: {error}") from None
    return table


def _rows(path: Path) -> Generator[tuple[int, list[str]]]:
    with path.open("rb") as file:
        start = file.read(4)
        if start.startswith((b"\xff\xfe", b"\xfe\xff", b"\x1f\x8b")):
            raise Invalid("it is compressed or in UTF-16: save it as CSV in UTF-8")
        read = workbook_rows if start == b"PK\x03\x04" else csv_rows
        yield from ((number, row) for number, row in enumerate(read(file), 1) if any(row))


def _plain(header: str) -> str:
    """As in "User ID", "id_student" and RecBole's "user_id:token"."""
    return re.sub(r"^id(?=.)|(?<=.)id$", "", re.sub(r":.*|[\W_]", "", header.casefold()))


def _columns(header: Sequence[str], given: Mapping[str, str]) -> dict[str, int]:
    cells, plain = [cell.casefold() for cell in header], [_plain(cell) for cell in header]
    columns = {role: cells.index(name.casefold()) for role, name in given.items() if name and name.casefold() in cells}
    for role in NAMES.keys() - given.keys():
        places = [place for name in NAMES[role] for place, cell in enumerate(plain) if cell == name]
        if free := [place for place in places if place not in columns.values()]:
            columns[role] = free[0]
    return columns


def _header(rows: _Rows, given: Mapping[str, str]) -> tuple[list[str], dict[str, int]]:
    for _, row in islice(rows, HEADER_ROWS):
        columns = _columns(row, given)
        if {"learner", "resource"} <= columns.keys():
            if absent := [name for role, name in given.items() if name and role not in columns]:
                raise Invalid(f'its header has no column "{absent[0]}"')
            return row, columns
    raise Invalid(
        "no header names both a learner (or user) and a resource (or item). Say which they are, as in "
        "--column learner=Name, or --column learner=1 without a header. For a Moodle log, run `waypost import` first"
    )


def _cells(rows: _Rows, given: Mapping[str, str]) -> pd.DataFrame:
    """The wanted cells as text, indexed by row number."""
    header: list[str] = []
    if given and all(name.isdecimal() and int(name) > 0 for name in given.values()):
        columns = {role: int(name) - 1 for role, name in given.items()}
        first = list(islice(rows, 1))
        if first and len(first[0][1]) == 1:  # separated by spaces
            rows = ((number, row[0].split()) for number, row in chain(first, rows))
        else:
            rows = chain(first, rows)
    else:
        header, columns = _header(rows, given)
    if not {"learner", "resource"} <= columns.keys() or not {"time", "rating"} & columns.keys():
        raise Invalid("it needs a learner, a resource, and a time or a rating: name them, as in --column time=When")
    kept: dict[str, list[str]] = {role: [] for role in columns}
    numbers: list[int] = []
    known: dict[str, str] = {}  # one copy of each repeated cell
    for number, row in rows:
        if row == header:
            continue
        if header and any(row[len(header) :]):
            raise Invalid(f"row {number} has more cells than the header: is a separator not in quotes?")
        if len(numbers) == MAX_ROWS:
            raise TooLarge(f"it has more than {MAX_ROWS:,} rows")
        numbers.append(number)
        for role, place in columns.items():
            cell = row[place] if place < len(row) else ""
            kept[role].append(known.setdefault(cell, cell))
    if not numbers:
        raise Invalid("it has no rows")
    return pd.DataFrame(kept, index=np.array(numbers), dtype=object)


def _each(column: "pd.Series[str]", read: Callable[[str], object]) -> "pd.Series[object]":
    """Read each distinct cell once."""
    values = {}
    for row, cell in column.drop_duplicates().items():
        try:
            values[cell] = read(cell)
        except Invalid as error:
            raise Invalid(f'row {row}, {column.name} "{cell[:60]}": {error}') from None
    return column.map(values)


def _name(cell: str) -> str:
    if not cell:
        raise Invalid("it is empty")
    return cell


def _rating(cell: str) -> float:
    if cell.casefold() in _BLANK:
        return np.nan
    cell = cell.removesuffix("%").strip()
    if not re.fullmatch(rf"{_NUMBER.pattern}([eE][+-]?0?\d)?", cell) or len(cell) > 25:
        raise Invalid("it is not a plain number")
    return float(cell.replace(",", "."))


def _clock(column: "pd.Series[str]", order: DateOrder | None) -> Callable[[str], int]:
    """Dates are UTC unless they say otherwise. The size of a column of numbers tells their unit."""
    cells = column.unique()
    if _NUMBER.fullmatch(cells[0]) and not re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", cells[0]):
        largest = max(abs(float(cell.replace(",", "."))) for cell in cells if _NUMBER.fullmatch(cell))
        unit = DAY if largest < 1e5 else SECOND if largest < 1e11 else 1
        # A spreadsheet counts its days from 30 December 1899.
        epoch = -25_569 * DAY if 25_569 < largest < 1e5 else 0

        def count(cell: str) -> int:
            if not _NUMBER.fullmatch(cell) or abs(value := float(cell.replace(",", "."))) > 1e14:
                raise Invalid("it is not a number of days, seconds or milliseconds, as the first row's is")
            return epoch + int(round(value * unit, -3 if unit == DAY else 0))

        return count

    def with_time(cell: str) -> str:
        cell = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", cell)
        return cell if re.search(r"\d[:h]\d|\s\d\d?\.\d\d", cell) else f"{cell} 00:00"

    clock = LogClock(map(with_time, cells), UTC, order, has_english_header=True)
    return lambda cell: clock.read(with_time(cell))
