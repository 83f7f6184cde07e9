"""`waypost database`"""

from pathlib import Path
from typing import Annotated

import typer

from waypost.wiring import open_store
from waypost_schemas.errors import Invalid

app = typer.Typer(help="Back up, restore or move the database.", no_args_is_help=True)


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write everything to one file, from either database, while Waypost runs."""
    from waypost_engine.store import transfer

    if file.exists():
        raise Invalid(f"{file} exists already: choose a new name")
    with open_store() as store:
        transfer.backup(store, file)
    typer.echo(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB). It holds personal data.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="From `waypost database backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Discard what the database holds now.")] = False,
) -> None:
    """Load a backup into either database. Stop Waypost first."""
    from waypost_engine.store import transfer

    with open_store() as store:
        if not replace and not transfer.is_empty(store):
            raise Invalid("the database is not empty: stop Waypost, and add --replace to discard what it holds")
        typer.echo(f"Restored {transfer.restore(store, file)} records.")


@app.command()
def move(
    url: Annotated[
        str, typer.Argument(envvar="WAYPOST_TARGET_URL", help="An empty database: postgresql://... or sqlite:///FILE.")
    ],
) -> None:
    """Copy the installation to another database, and leave this one as it is. Stop Waypost first."""
    from waypost_engine.store import Store, transfer

    with open_store() as source, Store.open(url) as target:
        if transfer.is_empty(source):
            raise Invalid("there is nothing to move: check WAYPOST_HOME and WAYPOST_DATABASE_URL")
        if not transfer.is_empty(target):
            raise Invalid("the target database already holds an installation")
        count = transfer.copy(source, target)
    typer.echo(f"Copied {count} records. Set WAYPOST_DATABASE_URL to the new database, then delete the old one.")
