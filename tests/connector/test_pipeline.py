import hashlib
import json
import math

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.connector.support import (
    COURSE,
    NOON_MS,
    PAGE,
    QUIZ,
    SITE,
    activity,
    batch_of,
    encode,
    key,
    record_of,
    statement,
    void,
)
from waypost_connector import ingest, translate
from waypost_connector.decoding import Outline
from waypost_schemas.clock import MINUTE
from waypost_schemas.record import Action, Receipt, Record, SeenResource, Void
from waypost_schemas.statement import Statement

ID = "0190163D-8694-739B-AEA5-966C26F8AD91"


def test_a_statement_becomes_a_record_and_describes_its_resource():
    batch = batch_of(
        statement(target=activity(PAGE, name="Mean"), parents=[activity(COURSE, "course", "Stats")], id=ID)
    )
    assert batch.records == [Record(f"account {SITE} 5", COURSE, PAGE, Action.VIEWED, NOON_MS, statement_id=ID.lower())]
    assert set(batch.resources) == {
        SeenResource(COURSE, COURSE, "", "course", "Stats", NOON_MS),
        SeenResource(COURSE, PAGE, "", "page", "Mean", NOON_MS),
    }


def test_the_fast_outline_covers_the_published_statement():
    assert Outline.__struct_fields__ == Statement.__struct_fields__


@pytest.mark.parametrize(
    "times",
    [
        {"timestamp": "2024-03-01T12:00:00"},
        {"timestamp": "2024-03-01T13:00:00.000400+01:00"},
        {"timestamp": "2024-03-01T07:00:00-0500", "stored": "2024-04-01T00:00:00Z"},
        {"timestamp": None, "stored": "2024-03-01T12:00:00.000Z"},
    ],
)
def test_every_spelling_of_a_time_is_one_time(times):
    assert record_of(statement(**times)).time == NOON_MS


def test_five_minutes_ahead_is_the_limit():
    assert translate([encode(statement())], "push", NOON_MS - 5 * MINUTE).records
    assert "five minutes" in translate([encode(statement())], "push", NOON_MS - 5 * MINUTE - 1).set_aside[0].reason


def test_a_statement_without_a_time_is_keyed_by_its_content():
    plain = statement(timestamp=None)
    replayed = json.dumps(dict(reversed(plain.items()), id=ID, version="1.0.3"), indent=2).encode()
    first, second, other = translate([encode(plain), replayed, encode(plain | {"result": {}})], "push", 7).records
    assert (first.time, first.timeless) == (7, True)
    assert first.digest == second.digest != other.digest


def test_a_mailbox_and_its_hash_are_one_learner_and_no_text_is_kept():
    digest = hashlib.sha1(b"mailto:bo@example.org").hexdigest()
    batch = batch_of(
        statement(
            "answered", actor={"name": "Bo Beta", "mbox": "mailto:bo@example.org"}, result={"response": "Secret"}
        ),
        statement("answered", actor={"mbox_sha1sum": digest.upper()}, result={"response": "Secret"}),
    )
    assert key(batch.records[0]) == key(batch.records[1])
    assert not any(text in msgspec.json.encode(batch) for text in (b"Bo Beta", b"bo@", b"Secret"))


def test_two_answers_in_one_second_differ_but_two_scores_do_not():
    results = [{"response": "a"}, {"response": "b"}, {"response": "b", "score": {"scaled": 1}}]
    first, second, third = (key(record_of(statement("answered", result=result))) for result in results)
    assert first != second == third


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ({"raw": 55, "min": 0, "max": 100, "scaled": 0.1}, 0.55),
        ({"raw": "7.5", "max": "10"}, 0.75),
        ({"raw": 3, "min": 1, "max": 5}, 0.5),
        ({"raw": 12, "max": 10}, 1),
        ({"scaled": 0.3}, 0.3),
        ({"scaled": -0.5}, 0),
        ({"raw": 0, "min": 0, "max": 0, "scaled": 0}, None),
        ({"raw": 7}, None),
        ({"raw": None, "min": 0, "max": None, "scaled": None}, None),
        (None, None),
    ],
)
def test_scores(score, expected):
    assert record_of(statement("completed", result={"score": score})).score == expected


@pytest.mark.parametrize(("sent", "expected"), [({}, None), ({"success": "false"}, False), ({"success": True}, True)])
def test_an_absent_success_is_not_false(sent, expected):
    assert record_of(statement("completed", result=sent)).success is expected


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("PT1H2M3.5S", 3723.5), ("P2W", 1_209_600), ("P1MT1M", 2_592_060), ("PT0,5S", 0.5), ("P", None), ("1:30", None)],
)
def test_durations(text, seconds):
    assert record_of(statement(result={"duration": text})).duration == seconds


def test_what_other_versions_and_senders_add_is_accepted():
    context = {"contextAgents": [{}], "contextActivities": {"grouping": activity(COURSE)}, "extensions": []}
    target = {"id": PAGE, "objectType": "GroupActivity", "definition": {"name": {"fr": "Moyenne", "de": "Mittel"}}}
    batch = batch_of(statement(target=target, context=context, result=[]))
    assert batch.records[0].course == COURSE
    assert {seen.id: seen.title for seen in batch.resources}[PAGE] == "Mittel"


def test_the_latest_title_wins_in_either_order():
    old = statement(target=activity(PAGE, name="Old"))
    new = statement(target=activity(PAGE, name="New"), timestamp="2024-03-02T00:00:00Z")
    untitled = statement(timestamp="2024-03-03T00:00:00Z")
    for order in ([old, new, untitled], [untitled, new, old]):
        assert [seen.title for seen in batch_of(*order).resources if seen.id == PAGE] == ["New"]


def test_a_void_names_its_target_in_lower_case():
    assert batch_of(void(ID)).voids == [Void(ID.lower())]


@pytest.mark.parametrize(
    "valid",
    [
        statement("logged-in"),
        statement(actor={"objectType": "Group", "member": [{"mbox": "mailto:a@example.org"}]}),
        statement(actor={"objectType": "Group", "mbox": "mailto:team@example.org"}),
        statement(target={"objectType": "Agent", "mbox": "mailto:a@example.org"}),
        statement("commented", {"objectType": "StatementRef", "id": ID}),
        statement("completed", {"objectType": "SubStatement", **statement("completed", QUIZ)}),
    ],
)
def test_what_says_nothing_about_a_learners_learning_is_dropped(valid):
    batch = batch_of(valid)
    assert (batch.dropped, batch.records, batch.set_aside, batch.resources) == (1, [], [], [])


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"actor": ', "truncated"),
        (b"42", "Expected `object`"),
        (statement(actor=None), "`actor`"),
        (statement(actor={"name": "Bo Beta"}), "an agent needs"),
        (statement(actor={"account": {"name": "5"}}), "$.actor.account"),
        (statement(target={}), "no id"),
        (statement(target="https://x/\0"), "$.object.id"),
        (statement(target="https://x/" + "y" * 3000), "$.object.id"),
        (statement(timestamp="yesterday"), "ISO 8601"),
        (statement(timestamp="0001-01-01T00:00:00+01:00"), "1970"),
        (statement(result={"score": {"scaled": 85}}), "scaled"),
        (statement(result={"score": {"raw": math.nan}}), "malformed"),
        (statement(user="\udc00"), "surrogate"),
        (encode(statement(user="X")).replace(b"X", b"\xe9"), "UTF-8"),
        (statement("voided"), "StatementRef"),
        (statement(id="a\0"), "NUL"),
        (b'{"x":' * 5000 + b"1" + b"}" * 5000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_statement_is_set_aside_and_costs_no_other(bad, reason):
    batch = batch_of(statement(), bad, statement(user="6"))
    (aside,) = batch.set_aside
    assert (len(batch.records), aside.body) == (2, encode(bad))
    assert reason in aside.reason and "Bo Beta" not in aside.reason


def test_erasure_can_find_what_was_set_aside():
    assert batch_of(statement(verb="viewed", result="good")).set_aside[0].learner == f"account {SITE} 5"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda s: [s],
        lambda s: {"statements": [s], "more": ""},
        lambda s: {"statement": s},
        lambda s: {"event": json.dumps(s), "offset": 3},
        lambda s: {"before": None, "after": {"id": 7, "payload": json.dumps(s)}},
        lambda s: {"schema": {}, "payload": {"after": {"payload": json.dumps([s])}}},
    ],
)
def test_envelopes(wrap):
    assert record_of(wrap(statement())) == record_of(statement())


def test_nothing_to_keep_does_not_touch_the_sink():
    assert ingest([b"[]", encode(statement("logged-in"))], sink=None) == Receipt(dropped=1)


_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text()
    | st.sampled_from(["inf", f"{PAGE}%00", "nan", "\0", 10**400]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def _places(value):
    for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, name
        if isinstance(inner, dict | list):
            yield from _places(inner)


@settings(max_examples=600)
@given(st.data(), _JSON)
def test_no_value_anywhere_escapes_the_count_or_yields_an_unfit_record(data, value):
    progress = {"https://w3id.org/xapi/video/extensions/progress": 0.5}
    result = {"score": {"raw": 1, "min": 0, "max": 2}, "response": "a", "duration": "PT1S", "extensions": progress}
    whole = statement("answered", activity(QUIZ, "question", "Q"), result=result, id=ID, event="\\x\\answer_created")
    holder, name = data.draw(st.sampled_from(list(_places(whole))))
    holder[name] = value
    batch = batch_of(whole)
    assert len(batch.records) + batch.dropped + len(batch.set_aside) == 1
    assert b"\\u0000" not in msgspec.json.encode([batch.records, batch.resources])
    assert all(0 <= (share or 0) <= 1 for record in batch.records for share in (record.score, record.progress))


@pytest.mark.parametrize(
    "ending", [b', "result": {"response": "\\ud83d"}}', b', "result": {"duration": NaN}}', b', "res']
)
def test_a_broken_statement_still_shows_whose_it_is_and_where(ending):
    (aside,) = batch_of(encode(statement())[:-1] + ending).set_aside
    assert (aside.learner, aside.course, aside.resource) == (f"account {SITE} 5", COURSE, PAGE)


@pytest.mark.parametrize("suffix", ["&section=2", "#section-1"])
def test_a_section_of_the_course_page_is_the_course(suffix):
    record = record_of(statement(target=COURSE + suffix, parents=()))
    assert record.course == record.resource == record_of(statement(parents=[COURSE + suffix])).course == COURSE
