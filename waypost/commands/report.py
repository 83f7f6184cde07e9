"""waypost report"""

from datetime import datetime
from typing import Annotated

import typer

from waypost.commands.serve import Port, listen
from waypost.wiring import open_store
from waypost_schemas.errors import Invalid

_NAMED = 20


def report(
    course: Annotated[str | None, typer.Option(metavar="IRI", help="Needed if there is more than one.")] = None,
    tenant: Annotated[str, typer.Option(help="The tenant whose course it is.")] = "default",
    at: Annotated[datetime | None, typer.Option(help="Show the class as it stood then, in UTC.")] = None,
    port: Port = 8001,
) -> None:
    """Serve one course's teacher's pages on this machine alone, behind a secret address."""
    from waypost.demo.teacher import PATH, Classroom, teacher_routes
    from waypost_api.app import create_app
    from waypost_engine.service import Engine

    with open_store() as store:
        known = [ref.iri for ref in store.courses.all(tenant)]
        chosen = [iri for iri in known if course in (None, iri)]
        if len(chosen) != 1:
            listed = "".join(f"\n  {iri}" for iri in known[:_NAMED]) + "\n  ..." * (len(known) > _NAMED)
            raise Invalid(f"name one of these with --course:{listed}" if known else f"tenant {tenant} has no courses")
        classroom = Classroom(chosen[0], tenant, at=at)
        print(f"http://127.0.0.1:{port}{PATH}?secret={classroom.secret}", flush=True)
        listen(create_app(Engine(store), teacher_routes(classroom)), "127.0.0.1", port)
