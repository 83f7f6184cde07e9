"""`waypost key`"""

from typing import Annotated, Literal

import typer

from waypost.wiring import open_store

app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)

Tenant = Annotated[str, typer.Option(help="The tenant whose courses the key reaches.")]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for, such as moodle.")],
    scope: Annotated[Literal["ingest", "lms", "admin"], typer.Option(help="Each includes those before it.")],
    tenant: Tenant = "default",
) -> None:
    """Print a new key's secret. Only its hash is kept, so it cannot be shown again."""
    with open_store() as store:
        typer.echo(store.keys.create(name, scope, tenant))


@app.command("list")
def list_keys(tenant: Annotated[str | None, typer.Option(help="Only this tenant's.")] = None) -> None:
    """Show each key's name, scope and tenant."""
    with open_store() as store:
        keys = [key for key in store.keys.list() if tenant in (None, key.tenant)]
    if not keys:
        typer.echo("There are no keys.", err=True)
    width = max((len(key.name) for key in keys), default=0)
    for key in keys:
        typer.echo(f"{key.name:{width}}  {key.scope:6}  {key.tenant}")


@app.command()
def revoke(name: str, tenant: Tenant = "default") -> None:
    """Stop a key from working, at once."""
    with open_store() as store:
        store.keys.revoke(name, tenant)
    typer.echo(f"Revoked {name}.")
