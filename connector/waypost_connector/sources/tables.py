"""The rows of a CSV file or a workbook, as text."""

import csv
import io
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import IO

from waypost_schemas.errors import Invalid

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 200


def csv_rows(stream: IO[bytes]) -> Iterator[list[str]]:
    from charset_normalizer import from_bytes

    stream.seek(0)
    sample = b"".join(islice((line for line in stream if not line.isascii()), _SAMPLE_LINES))
    match = from_bytes(sample, cp_isolation=["utf_8", "cp1252"], threshold=1).best()
    stream.seek(0)
    text = io.TextIOWrapper(stream, match.encoding if match else "utf_8", errors="replace", newline="")
    try:
        head = list(islice(text, _SAMPLE_LINES))
        separator = max(_SEPARATORS, key=lambda mark: _width(head, mark))
        text.seek(0)
        rows = csv.reader((line.lstrip("\ufeff") for line in text), delimiter=separator, skipinitialspace=True)
        yield from ([cell.strip() for cell in row] for row in rows)
    except csv.Error as error:
        raise Invalid(f"it is not valid CSV ({error}): is a quote left open?") from None
    finally:
        text.detach()


def _width(lines: list[str], separator: str) -> int:
    """How many cells the separator makes of these lines."""
    return sum(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))


def workbook_rows(stream: IO[bytes]) -> Iterator[list[str]]:
    """Of every sheet in turn: Moodle starts another when one is full."""
    import openpyxl

    stream.seek(0)
    try:
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            yield from ([_text(value) for value in row] for row in sheet.iter_rows(values_only=True))
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError, OSError):
        raise Invalid("it is a zip archive, but not an Excel workbook that can be read") from None


def _text(value: object) -> str:
    if isinstance(value, datetime):  # kept as a fraction of a day, so it may fall just short of its second
        return (value + timedelta(milliseconds=500)).isoformat(timespec="seconds")
    return "" if value is None else str(value).strip()
