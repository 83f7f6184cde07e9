"""`waypost aside`: the statements that could not be read."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from waypost.commands.importing import summary
from waypost.wiring import open_store
from waypost_schemas.clock import from_ms
from waypost_schemas.errors import NotFound
from waypost_schemas.record import Receipt

if TYPE_CHECKING:
    from waypost_engine.store import AsideEntry, Store

app = typer.Typer(help="List, retry and purge the statements that were set aside.", no_args_is_help=True)

_PAGE = 500
Tenant = Annotated[str, typer.Option(help="Whose they are")]
Ids = Annotated[list[int] | None, typer.Argument(help="As `list` shows them; by default, all")]


@app.command("list")
def list_aside(
    tenant: Tenant = "default",
    limit: Annotated[int, typer.Option(min=0, help="The most to show, oldest first; 0 for all")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, with the text, which may be personal")] = False,
) -> None:
    """Show what was set aside, and why."""
    with open_store() as store:
        shown = 0
        for entry in islice((entry for page in _pages(store, tenant) for entry in page), limit or None):
            shown += 1
            received = from_ms(entry.received).isoformat(timespec="seconds")
            fields = {"id": entry.id, "received": received, "source": entry.source}
            if as_json:
                body = entry.body.decode(errors="replace")
                typer.echo(msgspec.json.encode({**fields, "reason": entry.reason, "body": body}))
            else:
                typer.echo("  ".join(map(str, [*fields.values(), entry.reason])))
        counts = store.aside.counts()
    count = counts.pop(tenant, 0)
    if shown < count or not count:
        typer.echo(f"{shown} of {count} shown; --limit 0 shows all." if count else "Nothing is set aside.", err=True)
    if counts:
        typer.echo(f"Other tenants have some: give --tenant and one of {', '.join(sorted(counts))}.", err=True)


@app.command()
def retry(ids: Ids = None, tenant: Tenant = "default") -> None:
    """Read them again, as after an upgrade or once their time has come. Those that still fail stay."""
    from waypost_connector.pipeline import translate, write
    from waypost_connector.sources.moodle_log import SOURCE as LOG

    total, log_rows = Receipt(), 0
    with open_store() as store:
        for page in _pages(store, tenant, ids):
            for source, group in groupby(page, lambda entry: entry.source):
                entries = list(group)
                if source == LOG:
                    log_rows += len(entries)
                    continue
                batch = translate((entry.body for entry in entries), source)
                total += write(batch, store.sink(tenant))
                still_bad = {entry.body for entry in batch.set_aside}
                store.aside.delete(tenant, [entry.id for entry in entries if entry.body not in still_bad])
    typer.echo(summary(total))
    if log_rows:
        typer.echo(f"{log_rows} rows of Moodle logs were left: import their file again, then purge them.", err=True)


@app.command()
def purge(
    ids: Ids = None, tenant: Tenant = "default", yes: Annotated[bool, typer.Option("--yes", help="Do not ask")] = False
) -> None:
    """Delete them for good."""
    with open_store() as store:
        if ids:
            count = store.aside.delete(tenant, [entry.id for page in _pages(store, tenant, ids) for entry in page])
        else:
            if not yes and (count := store.aside.count(tenant)):
                typer.confirm(f"Delete all {count} for good?", abort=True)
            count = store.aside.purge(tenant)
    typer.echo(f"{count} purged")


def _pages(store: "Store", tenant: str, ids: list[int] | None = None) -> Iterator[list["AsideEntry"]]:
    if ids:
        found = [entry for wanted in sorted(set(ids)) for entry in store.aside.list(tenant, 1, wanted - 1)]
        if unknown := set(ids) - {entry.id for entry in found}:
            raise NotFound(f"nothing is set aside under the id {min(unknown)}")
        yield found
        return
    after = 0
    while page := store.aside.list(tenant, _PAGE, after):
        yield page
        after = page[-1].id
