"""A teacher reads the report in Moodle and acts on it."""

import csv
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.moodle.student.browser import Student

TABS = ["Who needs help", "Groups", "Paths", "Material", "Uptake", "Controls", "Overview"]
MARKUP = "<img src=x onerror=alert(1)>"


def test_every_page_is_current_without_cron_and_accessible(worked, reader, backend):
    teacher = reader().open()
    backend.command("train", "--course", worked.url)
    assert teacher.names() == ["Student One", "Student Three", "Student Two"]
    grid = teacher.card("Who has done what")
    expect(grid).not_to_contain_text("Hidden answers")
    expect(grid.get_by_role("row", name="Student Two").get_by_role("img", name="Not passed")).to_have_count(1)
    expect(teacher.card("Who to contact first").get_by_role("row", name="Student Three")).to_contain_text("not come")
    for name in TABS:
        teacher.press(name, "link", teacher.report.get_by_role("navigation"))
        assert Axe().run(teacher.page, context=".waypost-report").generate_snapshot() == ""
        assert "[[" not in teacher.report.inner_text()

    teacher.press("Student Two", "link")
    advice = teacher.card("What they are being recommended")
    expect(advice.get_by_role("row", name=re.compile("^Variance"))).to_contain_text("Covers what you missed")
    expect(advice.get_by_role("link", name="Variance")).to_have_attribute("href", worked.modules.variance.url)
    expect(advice).not_to_contain_text(re.compile("Hidden answers|Locked until"))
    expect(teacher.card("Timeline")).to_contain_text("Did not pass Spread quiz (0%)")
    assert Axe().run(teacher.page, context=".waypost-report").generate_snapshot() == ""


def test_suspended_learners_go_and_risk_can_be_turned_off(moodle, worked, reader):
    teacher = reader().open()
    code = """$instance = $DB->get_record('enrol', ['courseid' => $course, 'enrol' => 'manual']);
        enrol_get_plugin('manual')->update_user_enrol($instance, $user, ENROL_USER_SUSPENDED);"""
    moodle.php(code, user=worked.students[2].id, course=worked.id)
    moodle.configure(risk=0)
    assert teacher.open(page="help").names() == ["Student One", "Student Two"]
    expect(teacher.report).to_contain_text("turned off on this site")
    assert teacher.report.get_by_role("columnheader", name="Need").count() == 0


def test_students_who_have_not_agreed_are_counted_and_not_shown(moodle, worked, reader):
    moodle.configure(consent="opt_in")
    teacher = reader().open()
    expect(teacher.report).to_contain_text("3 learners have not agreed to take part")
    moodle.php("\\block_waypost\\local\\consent::set($user, true);", user=worked.students[1].id)
    assert teacher.open(page="help").names() == ["Student Two"]
    expect(teacher.report).to_contain_text("2 learners have not agreed to take part")
    teacher.open(page="learner", learner=worked.students[0].id)
    expect(teacher.page.get_by_role("main")).to_contain_text("This learner is not taking part")


def test_names_stay_text_in_pages_and_sheets_and_never_reach_the_backend(moodle, worked, reader, backend):
    code = """$DB->set_field('user', 'firstname', '=1+1', ['id' => $one]);
        $DB->set_field('user', 'lastname', $markup, ['id' => $two]);"""
    moodle.php(code, one=worked.students[0].id, two=worked.students[1].id, markup=MARKUP)
    teacher = reader().open(page="help")
    assert teacher.names() == ["=1+1 One", f"Student {MARKUP}", "Student Three"]
    teacher.page.get_by_label("Name", exact=True).fill("<IMG")
    assert teacher.press("Find").names() == [f"Student {MARKUP}"]
    assert teacher.report.locator("img").count() == 0
    with teacher.page.expect_download() as started:
        teacher.report.get_by_role("link", name="Download the learners").click()
    lines = csv.DictReader(started.value.path().read_text("utf-8-sig").splitlines())
    assert sorted(line["Learner"] for line in lines) == ["'=1+1 One", f"Student {MARKUP}", "Student Three"]
    kept = b"".join(path.read_bytes() for path in backend.log.parent.iterdir() if path.is_file())
    assert worked.url.encode() in kept and b"Student Three" not in kept and b"onerror" not in kept


def test_each_learner_gets_a_message_of_their_own_and_is_marked(moodle, worked, reader):
    moodle.php("$DB->set_field('user', 'emailstop', 1);")
    teacher, (_, two, three) = reader().open(page="help"), worked.students
    teacher.press("Send a message")
    expect(teacher.report.get_by_role("status")).to_contain_text("tick at least one")
    teacher.tick(two, three)
    teacher.press("Send a message")
    teacher.page.locator("#id_text").fill("Hello [firstname]. Is 1 < 2?")
    teacher.press("Send a message")
    expect(teacher.page.locator("#user-notifications")).to_contain_text("Messages sent: 2.")
    assert teacher.press("Contacted (2)", "link").names() == ["Student Three", "Student Two"]
    expect(teacher.page.locator("#user-notifications")).not_to_contain_text("Messages sent")
    code = """$sql = 'SELECT p.userid, c.type, m.fullmessage FROM {messages} m
        JOIN {message_conversations} c ON c.id = m.conversationid
        JOIN {message_conversation_members} p ON p.conversationid = c.id AND p.userid <> m.useridfrom
        WHERE m.useridfrom = ? ORDER BY p.userid';
        $rows = array_values($DB->get_records_sql($sql, [$teacher]));
        return array_map(fn($row) => [(int) $row->userid, (int) $row->type, $row->fullmessage], $rows);"""
    sent = moodle.php(code, teacher=worked.teacher.id)
    assert sent == [[user.id, 1, "Hello Student. Is 1 < 2?"] for user in (two, three)]


def test_a_group_made_from_the_list_is_hidden_from_its_members(moodle, worked, reader, login):
    teacher, three = reader().open(page="help", show="never"), worked.students[2]
    teacher.page.get_by_label("Apply to").select_option(label="All 1 in this list")
    teacher.press("Make a hidden group")
    for name in ("Group A", "Catching up"):
        teacher.page.locator("#id_groupname").fill(name)
        teacher.press("Make a hidden group")
    expect(teacher.page.locator("#user-notifications")).to_contain_text("“Catching up” is made. Members: 1.")
    code = "return array_keys(groups_get_members(groups_get_group_by_name($id, 'Catching up')));"
    assert moodle.php(code, id=worked.id) == [three.id]
    own = login(three).request.get(f"/user/index.php?id={worked.id}").text()
    assert "Group A" in own and "Catching up" not in own
    expect(teacher.open(page="controls").report).to_contain_text("Course group: Catching up")


def test_controls_reach_the_student_on_their_next_page(moodle, worked, reader, login):
    teacher, student = reader().open(page="controls"), Student(login(worked.students[1]), worked, worked.students[1])
    expect(teacher.card("Preview as a student")).not_to_contain_text(re.compile("Hidden|Locked|group B only"))
    teacher.card("Pin or exclude").get_by_role("combobox", name="Activity").select_option(label="Random samples")
    teacher.press("Pin")
    teacher.press("Change", "link", teacher.card("From assessments to material"))
    for box in teacher.report.get_by_role("checkbox").all():
        box.set_checked(box.input_value() == worked.modules.median.url)
    teacher.press("Save")
    assert next(iter(student.home().list("next").items())) == ("Random samples", "Your teacher recommends this")
    assert next(iter(student.list("review"))) == "The median"

    teacher.report.get_by_role("radio", name=re.compile("^Report only")).check()
    teacher.press("Save")
    assert student.home().list("next") == {}

    for mark, kept in (("200", 50), ("lots", 50), ("42.5 %", 42.5)):
        teacher.page.get_by_label("Pass mark in percent").fill(mark)
        teacher.press("Set the pass mark")
        assert moodle.php(r"return \block_waypost\local\course::pass_mark($id);", id=worked.id) == kept


def test_with_the_backend_down_the_page_says_so(worked, reader, backend):
    teacher = reader().open(page="controls")
    with backend.stopped():
        teacher.press("Save")
        expect(teacher.page.get_by_role("main")).to_contain_text("did not confirm the change")
        assert "the Waypost server did not answer" in teacher.get(sheet="learners").text()
