"""Rules of the store that depend on what the connector makes of a statement."""

import json

import pytest

from tests.classroom import COURSE, IDS, SITE, START, agent, statement
from waypost_connector import ingest
from waypost_schemas.catalogue import Catalogue, Resource
from waypost_schemas.record import Receipt

KEY = f"account {SITE} 1"


def send(room, one):
    return ingest([json.dumps(one).encode()], room.store.sink("default"))


def courseless(one):
    return {name: value for name, value in one.items() if name not in ("context", "id")}


def claim(room, name, **fields):
    room.engine.put_catalogue("default", Catalogue(f"{SITE}/course/view.php?id=3", [Resource(IDS[name], **fields)]))


def test_a_bad_statement_is_not_kept_against_opt_in_or_anonymity(room):
    room.declare(changes={"forum": {"anonymous": True}}, consent="opt_in")
    on_page, in_forum = (statement(1, "answered", IDS[name], START, duration=12) for name in ("cells", "forum"))
    assert send(room, on_page) == Receipt(dropped=1)
    room.store.privacy.set_consent("default", KEY, True)
    assert (send(room, on_page), send(room, in_forum)) == (Receipt(set_aside=1), Receipt(dropped=1))


def test_anonymity_holds_for_a_resource_that_two_courses_list(room):
    claim(room, "forum", anonymous=True)
    assert send(room, courseless(statement(1, "answered", IDS["forum"], START))) == Receipt(dropped=1)


@pytest.mark.parametrize("claim_first", [True, False])
def test_a_second_claim_never_withdraws_a_record_that_named_its_course(room, claim_first):
    named = statement(1, "experienced", IDS["cells"], START)
    if claim_first:
        claim(room, "cells")
    send(room, named)
    send(room, courseless(named) | {"context": {"contextActivities": {"category": [{"id": "urn:waypost:block"}]}}})
    claim(room, "cells")
    assert len(room.store.privacy.export("default", KEY, COURSE).courses[0].records) == 1


def test_an_export_holds_the_enrolments_of_closed_runs(room):
    room.declare(members=[{"learner": agent(1), "groups": ["7"]}])
    room.view(1, "cells")
    room.reset()
    room.declare(members=[])
    (course,) = room.store.privacy.export("default", KEY).courses
    assert (course.enrolment, [member.groups for member in course.earlier_enrolments]) == (None, [["7"]])
