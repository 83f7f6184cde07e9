"""Imports a file, whatever its name: JSON, JSON Lines, LRS result pages or a Moodle log, gzipped or not."""

import codecs
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

from waypost_connector import splitting
from waypost_connector.pipeline import Translator, write
from waypost_connector.sources.moodle_log import LogOptions, MoodleLog
from waypost_connector.sources.tables import csv_rows, workbook_rows
from waypost_schemas.errors import Invalid
from waypost_schemas.record import Batch, Receipt, Sink

BATCH_SIZE = 20_000
_STEP = 100
_CHUNK_BYTES = 1 << 20
_OBJECT_ON_A_LINE = re.compile(rb"(?:\A[ \t]*|[\r\n])\{[^\r\n]*\}[ \t]*(?:[\r\n]|\Z)")


@dataclass
class Imported:
    """What came of a file. If `error` is set, the receipt is of the part before the trouble."""

    receipt: Receipt = field(default_factory=Receipt)
    reasons: Counter[str] = field(default_factory=Counter)  # for setting aside
    is_log: bool = False
    lacks_course: bool = False
    error: str = ""


def import_file(
    path: Path, sink: Sink, options: LogOptions, on_progress: Callable[[float], None] = lambda share: None
) -> Imported:
    """Commit the file batch by batch. Importing it again after any failure adds only what is missing."""
    imported = Imported()
    try:
        with path.open("rb") as file:
            for batch, share in _read(file, path.stat().st_size, options, imported):
                imported.receipt += write(batch, sink)
                imported.reasons.update(entry.reason for entry in batch.set_aside)
                on_progress(share)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        imported.error = "its gzip data is damaged or cut short"
    except OSError as error:
        imported.error = error.strerror or str(error)
    except Invalid as error:
        imported.error = str(error)
    return imported


def _read(file: BufferedReader, size: int, options: LogOptions, imported: Imported) -> Iterator[tuple[Batch, float]]:
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file)
    chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
    head = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    is_workbook = head.startswith(b"PK\x03\x04")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Invalid("it is in UTF-16: save it as UTF-8")
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        raise Invalid("it is in Excel's old format, or has a password: save it as xlsx or CSV")

    if not is_workbook and (split := _splitter(head)):
        for batch in _batches(split(chain([head], chunks))):
            yield batch, file.tell() / size if size and file.seekable() else 0
        return
    if not file.seekable():
        raise Invalid("it is not JSON, and a Moodle log cannot come through a pipe, as it is read twice")
    log = MoodleLog(partial(workbook_rows if is_workbook else csv_rows, stream), options)
    imported.is_log, imported.lacks_course = True, not log.knows_course
    for number, batch in enumerate(log.batches(BATCH_SIZE), 1):
        yield batch, min(number * BATCH_SIZE / log.row_count, 1)


def _splitter(head: bytes) -> Callable[[Iterator[bytes]], Iterator[splitting.Piece]] | None:
    """Lines are preferred where they can be, because then even a statement that is cut short spoils no other."""
    start = head.lstrip()
    opens_array = start.startswith(b"[") or splitting.PAGE_START.match(start)
    if _has_whole_first_line(start) if opens_array else _OBJECT_ON_A_LINE.search(start):
        return splitting.lines
    return splitting.elements if start[:1] in (b"[", b"{", b"") else None


def _has_whole_first_line(start: bytes) -> bool:
    """As JSON Lines has whose lines are arrays or pages."""
    first, _, rest = start.partition(b"\n")
    return bool(rest.strip()) and splitting.unwrap(first) is not None


def _batches(pieces: Iterator[splitting.Piece]) -> Iterator[Batch]:
    """When the file breaks off, what came before the break is still stored."""
    translator = Translator("file")
    try:
        for first in pieces:
            translator.add(chain([first], islice(pieces, _STEP - 1)))
            if translator.is_full(BATCH_SIZE):
                yield translator.finish()
                translator = Translator("file")
    except (Invalid, EOFError, zlib.error, OSError):
        yield translator.finish()
        raise
    yield translator.finish()
