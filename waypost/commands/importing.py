"""`waypost import`: statements and Moodle logs from files."""

import re
from datetime import UTC, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import typer

from waypost_schemas.errors import Invalid
from waypost_schemas.record import Receipt, Sink

if TYPE_CHECKING:
    from waypost_connector.sources.files import Imported
    from waypost_connector.sources.moodle_log import LogOptions

_REASONS_SHOWN = 5


def import_files(
    files: Annotated[
        list[Path], typer.Argument(help="JSON, JSON Lines, LRS result pages or Moodle logs (CSV, xlsx); gzip is fine")
    ],
    tenant: Annotated[str, typer.Option(help="Whose courses these are")] = "default",
    site: Annotated[str | None, typer.Option(metavar="URL", help="For a log: its Moodle's address (wwwroot)")] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="For a log: its downloader's zone, as in Europe/Paris; or UTC")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="For a log whose dates can be read in two ways")
    ] = None,
    course_id: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="For a log that does not name its course")
    ] = None,
) -> None:
    """Read statements or Moodle log exports. Importing a file twice changes nothing."""
    from waypost.wiring import open_store
    from waypost_connector.sources.log_times import DateOrder
    from waypost_connector.sources.moodle_log import LogOptions

    if site and not re.fullmatch(r"https?://[^\s?#]{1,500}", site):
        raise Invalid("--site must be the address of the Moodle itself, as in https://moodle.example.edu")
    order = DateOrder(date_order) if date_order else None
    options = LogOptions(site, _zone(timezone), order, str(course_id) if course_id else None)
    total, failed = Receipt(), False
    with open_store() as store:
        for path in files:
            imported = _import_with_progress(path, store.sink(tenant), options)
            _report(path, imported, has_zone=bool(timezone))
            receipt = imported.receipt
            total += receipt
            failed |= bool(imported.error) or (
                receipt.set_aside > 0 and receipt == Receipt(set_aside=receipt.set_aside)
            )
    if len(files) > 1:
        typer.echo(f"In all: {summary(total)}")
    if failed:
        raise typer.Exit(1)


def summary(receipt: Receipt) -> str:
    return (
        f"{receipt.stored} stored, {receipt.known} already known, {receipt.dropped} dropped, "
        f"{receipt.set_aside} set aside"
    )


def _zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Invalid(f"--timezone: {name} is not a time zone; give one such as Europe/Paris or UTC") from None


def _import_with_progress(path: Path, sink: Sink, options: "LogOptions") -> "Imported":
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from waypost_connector.sources.files import import_file

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, refresh_per_second=2) as progress:
        task = progress.add_task(escape(path.name), total=1)
        return import_file(path, sink, options, lambda share: progress.update(task, completed=share))


def _report(path: Path, imported: "Imported", has_zone: bool) -> None:
    if not imported.error or imported.receipt != Receipt():
        typer.echo(f"{path}: {summary(imported.receipt)}")
    notes = [f"{count} set aside: {reason}" for reason, count in imported.reasons.most_common(_REASONS_SHOWN)]
    if imported.reasons:
        notes.append("`waypost aside list` shows them.")
    if imported.is_log and not has_zone:
        notes.append("Its times were read as UTC, since no --timezone was given.")
    if imported.lacks_course:
        notes.append("It names no single course, so its activities count once a catalogue or statement places them.")
    for note in notes:
        typer.echo(f"  {note}", err=True)
    if imported.error:
        typer.echo(f"Error: cannot read {path}: {imported.error}", err=True)
