"""Short ways to write records, and to see what a store holds."""

from waypost_engine.store import tables
from waypost_schemas.agent import agent_of, learner_key
from waypost_schemas.catalogue import Catalogue, Member, Resource
from waypost_schemas.clock import to_ms
from waypost_schemas.record import Action, Batch, Record, Void

NOON = 1_700_000_040_000  # on a whole minute
ANN, BOB = "account https://lms.example ann-7391", "account https://lms.example bob-2846"


def record(learner=ANN, course="c", resource="page", action=Action.VIEWED, time=NOON, **more):
    return Record(learner, course, resource, action, time, **more)


def write(store, *records, voids=(), tenant="default", received=NOON, **more):
    return store.sink(tenant).write(Batch("push", received, list(records), [Void(id) for id in voids], **more))


def catalogue(*resources, course="c", members=None, **more):
    listed = [each if isinstance(each, Resource) else Resource(each) for each in resources]
    return Catalogue(course, listed, members=members and [Member(agent_of(key)) for key in members], **more)


def exported(store, tenant="default"):
    refs = sorted(store.courses.all(tenant), key=lambda ref: ref.iri)
    return [each for ref in refs for each in store.records.export(ref)]


def held(store, tenant="default"):
    return [(r.course, learner_key(r.learner), r.resource, to_ms(r.time)) for r in exported(store, tenant)]


def dump(store):
    """Every row of every table."""
    return {name: sorted(store.database.rows(f"SELECT * FROM {name}"), key=repr) for name in tables.metadata.tables}
