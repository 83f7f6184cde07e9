"""`waypost erase`"""

from typing import Annotated

import msgspec
import typer

from waypost.wiring import open_store
from waypost_schemas.agent import Agent, learner_key
from waypost_schemas.errors import Invalid, NotFound

_EXAMPLE = '{"account": {"homePage": "https://moodle.example.edu", "name": "42"}}'
AgentJson = Annotated[str, typer.Argument(metavar="AGENT_JSON", help=f"An xAPI agent, such as '{_EXAMPLE}'.")]
Course = Annotated[str | None, typer.Option(metavar="IRI", help="This course alone.")]
Tenant = Annotated[str, typer.Option(help="The tenant whose data is meant.")]


def read_agent(text: str) -> Agent:
    try:
        return msgspec.json.decode(text, type=Agent)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Invalid(f"the learner must be an xAPI agent, such as '{_EXAMPLE}': {error}") from None


def erase(
    learner: AgentJson,
    course: Course = None,
    tenant: Tenant = "default",
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove a learner for good, and refuse their statements dated up to now."""
    agent = read_agent(learner)
    key = learner_key(agent)
    with open_store() as store:
        if course is not None and not store.courses.find(tenant, course):
            raise NotFound(f"tenant {tenant} has no course {course}")
        if not yes:
            typer.confirm(f"Erase this learner from {course or f'all courses of tenant {tenant}'}?", abort=True)
        count = store.privacy.erase(tenant, key, course, mailbox=agent.mbox)
    typer.echo(f"Erased {count} records. Their statements dated up to now will be refused.")
    if not count:
        typer.echo("No record was theirs: if you expected some, check the agent and --tenant.", err=True)
