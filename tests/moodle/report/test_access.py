"""Who is refused, and what separate groups leave a teacher."""

import csv

import pytest

NO_PERMISSION = "you do not currently have permissions"
NOT_THEIRS = "You may not see this learner or group."


def refused(response, why):
    text = response.text()
    return why in text and 'class="waypost-report"' not in text and "Student Two" not in text


@pytest.fixture
def separate(moodle, worked):
    """Editing teachers may see every group by default. In this course they may not."""
    code = """update_course((object) ['id' => $id, 'groupmode' => SEPARATEGROUPS]);
        $role = $DB->get_field('role', 'id', ['shortname' => 'editingteacher']);
        assign_capability('moodle/site:accessallgroups', CAP_PREVENT, $role, context_course::instance($id)->id);"""
    moodle.php(code, id=worked.id)
    return worked


def test_a_student_and_a_teacher_of_another_course_are_refused(moodle, worked, reader, enrol, backend):
    elsewhere = moodle.php("return (int) $generator->create_course(['shortname' => random_string(12)])->id;")
    outsider = enrol("editingteacher", courseid=elsewhere)
    for user, why in ((worked.students[0], NO_PERMISSION), (outsider, "You cannot enrol yourself in this course")):
        asker = reader(user)
        for query in ({}, {"sheet": "learners"}, {"page": "learner", "learner": worked.students[1].id}):
            assert refused(asker.get(**query), why)
        assert refused(asker.post(action="mode", mode="paused"), why)
    assert "Student Two" in reader().open().names()
    assert backend.post("/v1/controls", {"course": worked.url})["mode"] == "on"


def test_a_non_editing_teacher_reads_and_marks_but_has_no_controls(worked, reader, enrol):
    tutor = reader(enrol("teacher")).open()
    assert tutor.report.get_by_role("link", name="Controls").count() == 0
    assert tutor.report.get_by_role("button", name="Make a hidden group").count() == 0
    assert refused(tutor.get(page="controls"), NO_PERMISSION)
    for action in ("mode", "pass_mark", "make_group"):
        assert refused(
            tutor.post(action=action, mode="paused", passmark="1", whom=worked.students[0].id), NO_PERMISSION
        )
    assert "Marked as contacted." in tutor.post(action="contacted", whom=worked.students[1].id).text()
    assert refused(tutor.post(action="contacted", whom=worked.students[0].id, sesskey="forged"), "invalidsesskey")


def test_a_teacher_of_one_group_sees_and_reaches_that_group_alone(separate, reader, enrol):
    tutor, other = reader(enrol("teacher", separate.groups.a)).open(), separate.students[1]
    assert tutor.names() == ["Student One", "Student Three"]
    assert tutor.report.locator(".wr-headline strong").all_inner_texts()[::3] == ["1 of 2", "100%"]
    for page in ("help", "groups", "material"):
        assert other.name not in tutor.get(page=page).text()
    assert "Student Two" not in tutor.get(page="help", search="two").text()
    learners, material = (
        list(csv.DictReader(tutor.get(sheet=name).body().decode("utf-8-sig").splitlines()))
        for name in ("learners", "material")
    )
    assert [line["Learner"] for line in learners] == ["Student Three", "Student One"]
    [quiz] = [line for line in material if line["Activity"] == "Spread quiz"]
    assert (quiz["Opened by"], quiz["Not passed"]) == ("1", "0")

    for query in ({"group": separate.groups.b}, {"group": 0}, {"page": "learner", "learner": other.id}):
        assert refused(tutor.get(**query), NOT_THEIRS)
    for action in ("contacted", "message"):
        assert refused(tutor.post(action=action, whom=other.id), NOT_THEIRS)
    assert refused(reader(enrol("teacher")).get(), "you are not in one")


def test_an_editing_teacher_of_one_group_pins_for_that_group_alone(separate, reader, enrol, backend):
    teacher = reader(enrol("editingteacher", separate.groups.a)).open(page="controls")
    assert teacher.report.get_by_role("combobox", name="For").locator("option").all_inner_texts() == [
        "Course group: Group A"
    ]
    resource = separate.modules.sampling.url
    for audience in ("class", f"lms:{separate.groups.b}"):
        assert "you may not change this" in teacher.post(action="pin", resource=resource, audience=audience).text()
    assert refused(teacher.post(action="pass_mark", passmark="1"), NO_PERMISSION)
    teacher.report.get_by_role("combobox", name="Activity").select_option(resource)
    teacher.press("Pin")
    asked = [{"course": separate.url, "learner": student.agent} for student in separate.students]
    assert [backend.post("/v1/recommendations", each)["next"][0]["id"] == resource for each in asked] == [
        True,
        False,
        True,
    ]


def test_someone_who_may_see_all_groups_can_choose_one(separate, reader):
    admin = reader(separate.admin)
    assert len(admin.open(group=0).names()) == 3
    assert admin.open(group=separate.groups.b).names() == ["Student Two"]
