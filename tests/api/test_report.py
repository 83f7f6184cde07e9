"""The report's routes, and Python's rendering of the block's templates."""

import re
from typing import get_args

import pytest
from litestar.testing import TestClient

from benchmarks.common import ROOT
from tests.classroom import COURSE, IDS, agent, iso
from tests.reading import TABS, Teacher
from waypost_api.app import create_app
from waypost_api.pages.block import strings
from waypost_engine.learner.analysis import ENGLISH, HABITS
from waypost_schemas.reasons import WORDING
from waypost_schemas.report_requests import Said

MARKUP = '"><script>alert(1)</script>{{heading}}{$a->title}'


@pytest.fixture
def post(room):
    with TestClient(create_app(room.engine)) as client:

        def post(path, scope="lms", tenant="default", **body):
            key = room.store.keys.create(f"key {len(room.store.keys.list())}", scope, tenant)
            body = {"course": COURSE, "at": iso(room.now)} | body
            return client.post(path, json=body, headers={"Authorization": f"Bearer {key}"})

        yield post


def test_the_report_lists_each_learner_with_a_cluster_and_a_risk(room, post):
    room.attempt("good", "bioquiz", 1.0)
    room.attempt("poor", "bioquiz", 0.0)
    report = post("/v1/report").json()
    assert (report["clusters"], report["patterns"]) == ([], [])
    poor, good = report["learners"]
    assert (poor["learner"], poor["cluster"]) == (agent("poor"), None)
    assert 1 > poor["risk"] > good["risk"] > 0
    assert post("/v1/report", at="9999-12-31T23:59:59-14:00").status_code == 400
    assert "not_trained" in [finding["code"] for finding in report["missing"]]


@pytest.mark.parametrize("path", ["", "/view", "/sheet", "/form"])
def test_an_ingest_key_and_another_tenant_are_refused(post, path):
    body = {"sheet": "learners", "action": "contacted"}
    assert post(f"/v1/report{path}", **body).status_code == 200
    assert post(f"/v1/report{path}", scope="ingest", **body).status_code == 403
    assert post(f"/v1/report{path}", tenant="other", **body).status_code == 404
    assert post(f"/v1/report{path}", **body, learners=[{}]).status_code == 400


def test_users_text_stays_text_in_pages(room):
    room.declare(changes={name: {"title": MARKUP, "section_title": MARKUP} for name in ("cells", "bioquiz")})
    room.view(MARKUP, "cells")
    room.attempt(MARKUP, "bioquiz", 0.0, q1=False)
    teacher = Teacher(room.engine, lambda: room.now, learner=agent(MARKUP), resource=IDS["bioquiz"])
    for tab in {*TABS, "learner", "links", "prerequisites"} - {"paths", "uptake"}:
        page = teacher.page(tab)
        assert "script" not in page.tags and MARKUP in page.text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r\n =1"])
def test_no_cell_of_a_sheet_can_run_as_a_formula(room, text):
    room.declare(changes={"cells": {"title": text}, "light": {"title": 'Léa, "x";=1'}})
    titles = [line["Activity"] for line in Teacher(room.engine).sheet("material")]
    assert titles[:2] == [f"'{text}", 'Léa, "x";=1']


def test_every_code_and_key_has_a_string():
    have = {key.removeprefix("report_") for key in strings()}
    sources = " ".join(path.read_text() for path in (ROOT / "engine/waypost_engine/reporting").rglob("*.py"))
    needed = {*re.findall(r'say\(\s*"(\w+)"', sources), *(f"reason_{code}" for code in WORDING)}
    needed |= {f"said_{said}" for said in get_args(Said)} | {
        f"habit_{h}_{pole}" for h in HABITS for pole in ("low", "high")
    }
    assert needed - have == set()
    for code, english in ENGLISH.items():
        keys = {f"report_{kind}_{code}" for kind in ("trait", "cause", "missing")} & set(strings())
        assert keys or code in ("no_patterns", "no_finished_course"), code
        for key in keys:
            assert set(re.findall(r"\$a->(\w+)", strings()[key])) <= set(re.findall(r"{(\w+)}", english)), key
