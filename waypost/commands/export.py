"""`waypost export`"""

import sys
from itertools import islice

import msgspec
import typer

from waypost.commands.erase import AgentJson, Course, Tenant, read_agent
from waypost.wiring import open_store
from waypost_schemas.errors import NotFound

app = typer.Typer(help="Write stored data to standard output.", no_args_is_help=True)


@app.command()
def records(course: Course = None, tenant: Tenant = "default") -> None:
    """Behaviour records as JSON Lines, less the voided ones and those of learners without consent."""
    encoder = msgspec.json.Encoder()
    with open_store() as store:
        refs = sorted((ref for ref in store.courses.all(tenant) if course in (None, ref.iri)), key=lambda ref: ref.iri)
        if course is not None and not refs:
            raise NotFound(f"tenant {tenant} has no course {course}")
        if not refs and (tenants := sorted({ref.tenant for ref in store.courses.all()})):
            typer.echo(f"Tenant {tenant} has no courses. For --tenant: {', '.join(tenants)}.", err=True)
        stream = (record for ref in refs for record in store.records.export(ref))
        while lines := encoder.encode_lines(islice(stream, 1000)):
            sys.stdout.buffer.write(lines)
        sys.stdout.flush()


@app.command()
def learner(learner: AgentJson, course: Course = None, tenant: Tenant = "default") -> None:
    """All that is held and inferred about one learner, as JSON."""
    from waypost_engine.disclosure import disclose
    from waypost_engine.service import Engine
    from waypost_schemas.privacy import ExportRequest

    request = ExportRequest(read_agent(learner), course)
    with open_store() as store:
        typer.echo(msgspec.json.format(msgspec.json.encode(disclose(Engine(store), tenant, request))))
