"""The waypost command."""

import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from waypost.commands import (
    aside,
    block,
    consume,
    database,
    demo,
    doctor,
    erase,
    evaluate,
    export,
    importing,
    key,
    report,
    serve,
    train,
)
from waypost_schemas.errors import WaypostError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's default, collecting takes a fifth of the time that importing the libraries does."""

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo.demo)
app.command()(serve.serve)
app.command("import")(importing.import_files)
app.command()(train.train)
app.command()(consume.consume)
app.command()(erase.erase)
app.command()(evaluate.evaluate)
app.command()(report.report)
app.command()(doctor.doctor)
app.add_typer(key.app, name="key")
app.add_typer(export.app, name="export")
app.add_typer(aside.app, name="aside")
app.add_typer(database.app, name="database")
app.add_typer(block.app, name="block")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("waypost"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """An adaptive-learning backend for Moodle. Settings are WAYPOST_* environment variables."""


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        app(prog_name="waypost")
    except WaypostError as error:
        sys.exit(f"waypost: {error}")
    finally:
        gc.freeze()  # or the interpreter's exit would search all the libraries' objects for cycles, several times
