"""`waypost train`"""

from typing import Annotated

import typer

from waypost.settings import read
from waypost.wiring import open_store
from waypost_schemas.errors import NotFound


def train(
    course: Annotated[str | None, typer.Option(metavar="IRI", help="This one alone, changed or not.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Only this tenant's courses.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Unchanged courses too.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Courses at once; by default, one a core.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a Dask scheduler to train on.")] = None,
) -> None:
    """Train every course that has changed, after expiring old data. Exits 1 if any course fails."""
    from waypost.scheduler import Keeping, Training, expire_aside, expire_records
    from waypost.trainer import train_all
    from waypost.workers import Cluster, Processes, ThisProcess, Workers, cores

    settings, keeping = read(Training), read(Keeping)
    with open_store() as store:
        expire_aside(store, keeping)
        if keeping.retention_days and (count := expire_records(store.url, keeping.retention_days)):
            typer.echo(f"Removed {count} records older than {keeping.retention_days} days.")
        known = [each for each in store.schedule.progress() if tenant in (None, each.ref.tenant)]
        chosen = [each for each in known if (each.ref.iri == course if course else each.stale or everything)]
        if course and not chosen:
            raise NotFound(f"there is no course {course}")
        if not chosen:
            typer.echo("No course has changed since it was trained." if known else "There are no courses yet.")
            return
        workers: Workers
        if address := cluster or settings.dask_address:
            workers = Cluster(address)
        elif len(chosen) == 1:
            workers = ThisProcess()
        else:
            workers = Processes(min(jobs or settings.train_jobs or cores(), len(chosen)))
        failed = False
        for outcome in train_all(store, sorted(chosen, key=lambda each: -each.records), workers, insist=True):
            name = outcome.ref.iri + ("" if outcome.ref.tenant == "default" else f" (tenant {outcome.ref.tenant})")
            if outcome.failure:
                failed = True
                typer.echo(f"{name}: failed, and keeps its last model: {outcome.failure.for_terminal}", err=True)
            elif outcome.status == "taken":
                typer.echo(f"{name}: waiting for another process, which is training it")
            else:
                typer.echo(f"{name}: trained in {outcome.seconds:.1f} s")
    if failed:
        raise typer.Exit(1)
