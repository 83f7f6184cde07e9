"""Teachers at browsers."""

import re
from urllib.parse import urlencode

import pytest

from tests.moodle.site import PASSWORD

# Under PHP's own server, every error page of Moodle 5.0 warns of QuickForm, core's pages too.
COMPLAINT = re.compile(r"Debugging:|PHP (Warning|Notice|Deprecated|Fatal)(?!.*QuickForm\.php)|mutated the session")


class Reader:
    """Someone who asks for a course's report."""

    def __init__(self, page, course):
        self.page, self.course = page, course
        self.report = page.locator(".waypost-report")

    def url(self, **query):
        return "/blocks/waypost/report.php?" + urlencode({"id": self.course.id} | query)

    def open(self, **query):
        self.page.goto(self.url(**query))
        return self.settle()

    def settle(self):
        assert self.page.locator("[data-rel=debugging], [data-rel=fatalerror]").all_inner_texts() == []
        return self

    def press(self, name, role="button", within=None):
        main = within or self.page.get_by_role("main")
        with self.page.expect_navigation():
            main.get_by_role(role, name=name, exact=isinstance(name, str)).first.click()
        return self.settle()

    def card(self, heading):
        return self.report.locator("section").filter(has=self.page.get_by_role("heading", name=heading))

    def names(self):
        return sorted(set(self.report.locator("a[href*='page=learner']").all_inner_texts()))

    def tick(self, *users):
        for user in users:
            self.report.get_by_role("checkbox", name=user.name, exact=True).check()

    def get(self, **query):
        return self.page.request.get(self.url(**query))

    def post(self, **form):
        """Send a form that the page may not have offered, with the session's key."""
        sesskey = re.search(r'"sesskey":"(\w+)"', self.page.request.get("/user/preferences.php").text())[1]
        return self.page.request.post(self.url(), form={"sesskey": sesskey} | form)


@pytest.fixture
def reader(moodle, course, login):
    """reader(user): the course's teacher by default. Complaints of PHP's in the server's log fail the test."""
    log = moodle.scratch / "web.log"
    known = log.stat().st_size if log.exists() else 0
    yield lambda user=None: Reader(login(user or course.teacher), course)
    lines = log.read_bytes()[known:].decode().splitlines() if log.exists() else []
    assert [line for line in lines if COMPLAINT.search(line)] == []


@pytest.fixture
def enrol(moodle, worked):
    """enrol(role, group) makes a new user in the course."""

    def enrol(role, group=None, name=("Another", "Teacher"), courseid=None):
        code = """$DB->set_field('enrol', 'customint1', ENROL_DO_NOT_SEND_EMAIL, ['enrol' => 'manual']);
            $user = make_user($name[0], $name[1], $password, $courseid, $role);
            $group && $generator->create_group_member(['groupid' => $group, 'userid' => $user['id']]);
            return $user;"""
        user = moodle.php(code, name=name, password=PASSWORD, courseid=courseid or worked.id, role=role, group=group)
        return type(worked)(**user)

    return enrol


@pytest.fixture
def worked(moodle, course):
    """Student One has passed the quiz, Student Two has failed it, and Student Three has never come."""
    one, two, _ = (student.id for student in course.students)
    code = """view_module($page, $one);
        attempt_quiz($quiz, $one, [true, true]);
        attempt_quiz($quiz, $two, [false, false]);"""
    moodle.php(code, page=course.modules.mean.cmid, quiz=course.modules.quiz.cmid, one=one, two=two)
    return course
