"""The report's forms change what learners get on their next request."""

import pytest

from tests.classroom import IDS, agent, names
from waypost_schemas.errors import Invalid, NotFound

OWN_GROUP = {"controls": "lms_groups", "lms_groups": {"7": "Tuesday"}}
LINKS = "From assessments to material"


def test_pin_exclude_and_undo(room, teacher):
    assert teacher.send("pin", resource=IDS["metals"], audience="class") == "saved"
    teacher.send("exclude", resource=IDS["cells"], audience="class")
    shown = names(room.ask("ann").next)
    assert shown[0] == "metals" and "cells" not in shown
    page = teacher.page("controls")
    assert page.rows("Pin or exclude an activity")["Handbook"][:2] == ["Pinned", "The whole class"]
    assert page.tables["Preview as a student"][0] == ["Handbook", "Your teacher recommends this"]
    teacher.send("unrule", resource=IDS["cells"], audience="class")
    assert "cells" in names(room.ask("ann").next)


def test_a_teacher_kept_to_their_groups_changes_nothing_for_anyone_else(room, teacher):
    room.declare(members=[{"learner": agent("ann"), "groups": ["7"]}, {"learner": agent("bob"), "groups": ["8"]}])
    teacher.send("exclude", resource=IDS["light"], audience="lms:8")
    before = teacher.page("controls").html
    for audience in ("class", "cluster:1", "lms:8"):
        assert teacher.send("pin", OWN_GROUP, resource=IDS["metals"], audience=audience) == "not_allowed"
    for action in ("mode", "rename", "prerequisites", "links", "links_guess"):
        assert teacher.send(action, OWN_GROUP, mode="paused", resource=IDS["bioquiz"]) == "not_allowed"
    assert (
        teacher.send("pin", OWN_GROUP | {"controls": "none"}, resource=IDS["acids"], audience="lms:7") == "not_allowed"
    )
    assert teacher.page("controls").html == before

    assert teacher.send("pin", OWN_GROUP, resource=IDS["metals"], audience="lms:7") == "saved"
    assert [room.ask(learner).next[0].reason_code == "pinned" for learner in ("ann", "bob")] == [True, False]
    page = teacher.page("controls", viewer=OWN_GROUP)
    assert page.rows("Pin or exclude an activity") == {"Handbook": ["Pinned", "Course group: Tuesday", "Remove"]}
    assert "The whole class" not in page.text and LINKS not in page.tables
    for page, viewer in (("links", OWN_GROUP), ("controls", {})):
        with pytest.raises(NotFound):
            teacher.page(page, viewer=viewer, resource=IDS["bioquiz"])


def test_prerequisites_hold_back_and_cannot_go_in_a_circle(room, teacher):
    teacher.send("prerequisites", resource=IDS["metals"], resources=[IDS["acids"]])
    assert "metals" not in names(room.ask("ann").next)
    assert teacher.send("prerequisites", resource=IDS["acids"], resources=[IDS["metals"]]) == "circular"
    assert teacher.page("controls").rows("Prerequisites") == {"Handbook": ["Acids and bases", "Change"]}
    assert f'value="{IDS["acids"]}" checked' in teacher.page("prerequisites", resource=IDS["metals"]).html
    room.view("ann", "acids")
    assert "metals" in names(room.ask("ann").next)


def test_a_guessed_link_is_corrected_and_restored(room, teacher):
    guessed = teacher.page("controls").rows(LINKS)["First check"]
    assert guessed[:2] == ["Cell membranes Photosynthesis in leaves", "Guessed from wording"]
    room.attempt("ann", "bioquiz", 0.0, q1=False)
    teacher.send("links", resource=IDS["bioquiz"], resources=[IDS["acids"]])
    assert names(room.ask("ann").review)[0] == "acids"
    assert teacher.page("controls").rows(LINKS)["First check"][:2] == ["Acids and bases", "Set by a teacher"]
    teacher.send("links_guess", resource=IDS["bioquiz"], resources=[IDS["acids"]])
    assert names(room.ask("ann").review)[0] == "cells"
    assert teacher.page("controls").rows(LINKS)["First check"] == guessed


@pytest.mark.parametrize(("mode", "note"), [("paused", "are paused"), ("report_only", "runs this report alone")])
def test_learners_get_nothing_while_it_is_off_but_the_preview_still_works(room, teacher, mode, note):
    teacher.send("mode", mode=mode)
    assert room.ask("ann").paused
    page = teacher.page("controls")
    assert note in page.text and page.tables["Preview as a student"]


def test_an_incomplete_form_is_explained_and_a_malformed_one_refused(teacher):
    assert teacher.send("contacted") == "tick_first"
    assert teacher.send("pin", resource="", audience="class") == "choose_first"
    assert "choose an activity first" in teacher.page("controls", said="choose_first").text
    for action, fields in [
        ("mode", {"mode": "loud"}),
        ("rename", {"cluster": "x", "name": "A"}),
        ("pin", {"resource": IDS["cells"], "audience": "everybody"}),
        ("dance", {}),
    ]:
        with pytest.raises(Invalid):
            teacher.send(action, **fields)
