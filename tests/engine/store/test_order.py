"""Whatever the order, batching and repetition of what arrives, the store ends as a plain oracle says."""

import itertools
from collections import defaultdict

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.engine.store.making import ANN, BOB, NOON, catalogue, dump, exported, record, write
from waypost_engine.events import COURSE, WHOLE
from waypost_engine.history import History
from waypost_schemas.agent import learner_key
from waypost_schemas.catalogue import Resource
from waypost_schemas.clock import MINUTE, to_ms
from waypost_schemas.record import Action, Origin, Record, SeenResource

OWNERS = {"a1": ["a"], "a2": ["a"], "a": ["a"], "b1": ["b"], "shared": ["a", "b"]}
TIMES = [NOON, NOON + 20_000, NOON + MINUTE]
TENANTS = (f"tenant{number}" for number in itertools.count())


@st.composite
def records(draw):
    resource = draw(st.sampled_from(["a1", "a1", "a1", *OWNERS]))
    course = draw(st.sampled_from([*OWNERS[resource], None]))
    origin = draw(st.sampled_from(Origin))
    time = draw(st.sampled_from(TIMES))
    is_statement = origin >= Origin.STATEMENT
    timeless = is_statement and draw(st.integers(0, 7)) == 7
    return record(
        draw(st.sampled_from([ANN, ANN, BOB])),
        course,
        resource,
        # A record that names no course, on a resource of two, is a different event from any that names one.
        Action.POSTED if (resource, course) == ("shared", None) else Action.ANSWERED,
        time // MINUTE * MINUTE if origin == Origin.LOG_MINUTE else time,
        part=draw(st.sampled_from(["", "", "question:1"])),
        digest=7 if timeless else draw(st.sampled_from([0, 0, -(2**63)])),
        score=draw(st.sampled_from([None, 0.0, 0.75])),
        success=draw(st.sampled_from([None, False, True])),
        origin=origin,
        revision=draw(st.integers(0, 1)),
        statement_id="pending" if is_statement and draw(st.booleans()) else None,
        timeless=timeless,
    )


@st.composite
def histories(draw):
    """Records, and ("void", id), ("erase", learner, course, until), ("refuse", learner) and catalogues."""
    made = draw(st.lists(records(), min_size=4, max_size=16))
    made = [replace(each, statement_id=each.statement_id and f"id{n}") for n, each in enumerate(made)]
    learners = st.sampled_from([ANN, BOB])
    voids = draw(st.lists(st.integers(0, len(made)), max_size=4))
    others = st.one_of(
        st.tuples(st.just("erase"), learners, st.sampled_from([None, "a"]), st.sampled_from(TIMES[:2])),
        st.just(("refuse", BOB)),
        st.just(("catalogue", "a", ("a1", "a2"), ("a2",))),
        st.just(("catalogue", "b", ("b1", "shared"), ())),
    )
    return [*made, *(("void", f"id{n}") for n in voids), *draw(st.lists(others, max_size=3))]


def oracle(history):
    """The rules of the sink, stated on the whole history at once."""
    made = [each for each in history if isinstance(each, Record)]
    said = defaultdict(list)
    for kind, *rest in (each for each in history if not isinstance(each, Record)):
        said[kind].append(rest)
    owners = defaultdict(set)
    for course, resource in [(r.course, r.resource) for r in made if r.course]:
        owners[resource].add(course)
        owners[course].add(course)
    for course, resources, _ in said["catalogue"]:
        for resource in (course, *resources):
            owners[resource].add(course)
    anonymous = {(course, resource) for course, _, resources in said["catalogue"] for resource in resources}

    events = defaultdict(list)
    for r in made:
        course = r.course or (min(owners[r.resource]) if len(owners[r.resource]) == 1 else None)
        erased = any(
            learner == r.learner and scope in (None, course) and (r.timeless or r.time <= until)
            for learner, scope, until in said["erase"]
        )
        if course and not erased and [r.learner] not in said["refuse"] and (course, r.resource) not in anonymous:
            events[course, r.learner, r.resource, r.part, r.action, r.digest, None if r.timeless else r.time].append(r)

    def strength(r):
        return r.origin, bool(r.course), r.revision, *(-1 if x is None else x for x in (r.score, r.success))

    winners = {key: max(accounts, key=strength) for key, accounts in events.items()}
    exact = {(key[:6], r.time // MINUTE) for key, r in winners.items() if r.origin != Origin.LOG_MINUTE}
    return sorted(
        (
            (*key[:4], min(each.time for each in events[key]), r.score, r.success)
            for key, r in winners.items()
            if not any([each.statement_id] in said["void"] for each in events[key])
            and not (r.origin == Origin.LOG_MINUTE and (key[:6], r.time // MINUTE) in exact)
        ),
        key=repr,
    )


def deliver(store, tenant, steps, cuts, after_each=lambda: None):
    """Records and voids that lie side by side go in one batch, unless a cut parts them."""
    batch = []

    def flush():
        made = [each for each in batch if isinstance(each, Record)]
        receipt = write(store, *made, voids=[each for each in batch if isinstance(each, str)], tenant=tenant)
        assert receipt.stored + receipt.known + receipt.dropped == len(batch)
        batch.clear()
        after_each()

    for step, cut in zip(steps, cuts, strict=False):
        if isinstance(step, Record) or step[0] == "void":
            batch.append(step if isinstance(step, Record) else step[1])
            if cut:
                flush()
            continue
        flush()
        if step[0] == "erase":
            store.privacy.erase(tenant, *step[1:])
        elif step[0] == "refuse":
            store.privacy.set_consent(tenant, step[1], False)
        else:
            resources = [Resource(iri, anonymous=iri in step[3]) for iri in step[2]]
            store.courses.put_catalogue(tenant, catalogue(*resources, course=step[1]))
    flush()


def outcome(store, tenant):
    rows = exported(store, tenant)
    return sorted(
        ((r.course, learner_key(r.learner), r.resource, r.part or "", to_ms(r.time), r.score, r.success) for r in rows),
        key=repr,
    )


class Reader:
    """Follows a tenant's courses as a serving process does."""

    def __init__(self, store, tenant):
        self.store, self.tenant, self.histories = store, tenant, {}

    def catch_up(self):
        for ref in self.store.courses.all(self.tenant):
            known = self.histories.get(ref.iri)
            changes = self.store.courses.changes(ref, *((known.version, known.by_member) if known else ()))
            if changes.whole:
                self.histories[ref.iri] = History(ref.iri, changes)
            else:
                known.apply(changes)
        return self

    def outcome(self):
        return sorted(
            (
                (
                    course,
                    learner,
                    course if e["resource"] == COURSE else history.seen[e["resource"]].id,
                    "" if e["part"] == WHOLE else history.seen[e["part"]].part,
                    int(e["time"]),
                    None if np.isnan(e["score"]) else float(e["score"]),
                    None if e["success"] < 0 else bool(e["success"]),
                )
                for course, history in self.histories.items()
                for learner, events in history.events.items()
                for e in events
            ),
            key=repr,
        )


@settings(max_examples=60)
@given(histories(), st.randoms(use_true_random=True, note_method_calls=False))
def test_any_order_ends_as_the_oracle_says(store, history, rng):
    tenant = next(TENANTS)
    steps = history + rng.sample(history, 3)
    rng.shuffle(steps)
    follower = Reader(store, tenant)

    def now_and_then():
        if rng.random() < 0.6:
            follower.catch_up()
        for ref in store.courses.all(tenant) if rng.random() < 0.2 else ():
            store.courses.save_snapshot(ref)

    deliver(store, tenant, steps, [rng.random() < 0.5 for _ in steps], now_and_then)
    expected = oracle(history)
    assert outcome(store, tenant) == expected
    assert follower.catch_up().outcome() == expected
    assert Reader(store, tenant).catch_up().outcome() == expected


@settings(max_examples=20)
@given(histories())
def test_a_second_delivery_changes_no_row(store, history):
    tenant = next(TENANTS)
    deliver(store, tenant, history, itertools.repeat(False))
    before = dump(store)
    again = [step for step in history if isinstance(step, Record) or step[0] == "void"]
    deliver(store, tenant, again, itertools.repeat(False))
    assert dump(store) == before


@settings(max_examples=15)
@given(st.permutations([(1, "Old", "page"), (3, "New", ""), (3, "Also new", ""), (4, "", ""), (2, "Middle", "book")]))
def test_the_latest_title_and_type_win_in_any_order(store, descriptions):
    tenant = next(TENANTS)
    for time, title, type in descriptions:
        write(store, tenant=tenant, resources=[SeenResource("c" if time % 2 else None, "r", "", type, title, time)])
    seen = store.courses.changes(store.courses.find(tenant, "c")).resources.values()
    assert [(each.title, each.type) for each in seen if each.id == "r"] == [("New", "book")]
