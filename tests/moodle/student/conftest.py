"""Students at browsers."""

import re

import pytest

from tests.moodle.student.browser import Student

# Moodle shows these on a page, but only logs them during an AJAX call.
COMPLAINT = re.compile(r"Debugging:|PHP (Warning|Notice|Deprecated|Fatal)|mutated the session|Exception - ")


@pytest.fixture
def student_of(moodle, course, login):
    """student_of(index, **browser options). Script errors, and PHP's complaints in the server's log, fail the test."""
    log = moodle.scratch / "web.log"
    known = log.stat().st_size if log.exists() else 0
    students = []

    def student_of(index=0, **options):
        user = course.students[index]
        students.append(Student(login(user, **options), course, user))
        return students[-1]

    yield student_of
    assert [error for student in students for error in student.errors if "waypost" in error] == []
    if log.exists():
        assert [line for line in log.read_bytes()[known:].decode().splitlines() if COMPLAINT.search(line)] == []


@pytest.fixture
def student(student_of):
    return student_of(0)
