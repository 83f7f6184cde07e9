"""What reaches the real backend from a real Moodle."""

import signal
from collections import Counter

import pytest

ASK = r"return \block_waypost\local\backend::ask($course, $user, '/v1/recommendations');"


def results(backend, course, user):
    """Scores by module name and part."""
    names = {module.url: name for name, module in vars(course.modules).items()} | {course.url: "course"}
    rows = [row for row in backend.records(course, user) if row["score"] is not None]
    return sorted((names[row["resource"]], row["action"], round(row["score"], 3)) for row in rows)


def work(moodle, course, user):
    """Open a page, fail the quiz and then pass it, and get 55 for the assignment."""
    moodle.php(
        """view_module($page, $user);
        attempt_quiz($quiz, $user, [false, false]);
        attempt_quiz($quiz, $user, [true, true]);
        grade_assignment($assign, $user, 55);""",
        user=user.id,
        page=course.modules.mean.cmid,
        quiz=course.modules.quiz.cmid,
        assign=course.modules.assign.cmid,
    )


WORK = [("assign", "scored", 0.55), *[("quiz", "answered", score) for score in (0, 0, 1, 1)]]
WORK += [("quiz", "completed", 0), ("quiz", "completed", 1)]


def test_every_event_of_an_outage_arrives_once(moodle, backend, course, login):
    student, other, _ = course.students
    page = login(student)
    opened = [course.modules.mean, course.modules.median, course.modules.variance]
    with backend.stopped():
        for module in opened:
            assert page.goto(module.url).ok
        work(moodle, course, other)
        moodle.cron()
        assert moodle.waiting(course) > 0
    moodle.cron()

    assert moodle.waiting(course) == 0
    assert sorted(row["resource"] for row in backend.records(course, student)) == sorted(m.url for m in opened)
    assert results(backend, course, other) == WORK


def test_a_hung_backend_loses_nothing_and_counts_nothing_twice(moodle, backend, course):
    student = course.students[0]
    moodle.cron()
    work(moodle, course, student)
    backend.process.send_signal(signal.SIGSTOP)
    try:
        code = f"try {{ {ASK} }} catch (moodle_exception $e) {{ return $e->curlerror === CURLE_OPERATION_TIMEDOUT; }}"
        assert moodle.php(code, course=course.id, user=student.id) is True
    finally:
        backend.process.send_signal(signal.SIGCONT)
    moodle.cron()
    assert results(backend, course, student) == WORK


def test_corrections_replace_what_was_sent(moodle, backend, course):
    student = course.students[0]
    names = {"user": student.id, "quiz": course.modules.quiz.cmid, "assign": course.modules.assign.cmid}
    attempts = moodle.php(
        """grade_assignment($assign, $user, 20);
        return [attempt_quiz($quiz, $user, [false, false]), attempt_quiz($quiz, $user, [true, false])];""",
        **names,
    )
    moodle.cron()
    moodle.php(
        r"""grade_assignment($assign, $user, 80);
        quiz_delete_attempt($attempts[0], \mod_quiz\quiz_settings::create_for_cmid($quiz)->get_quiz());
        regrade_with_answer($attempts[1], false);""",
        attempts=attempts,
        **names,
    )
    moodle.cron()
    expected = [("assign", "scored", 0.8), ("quiz", "answered", 0), ("quiz", "answered", 1), ("quiz", "completed", 0.5)]
    assert results(backend, course, student) == expected
    answers = sorted((r["part"], r["score"]) for r in backend.records(course, student) if r["action"] == "answered")
    assert [score for _, score in sorted(answers, key=lambda answer: int(answer[0].split(":")[1]))] == [0, 1]


def test_adding_the_block_sends_the_past_and_adding_it_again_changes_nothing(moodle, backend, course):
    student = course.students[0]
    moodle.php("remove_blocks();")
    work(moodle, course, student)
    moodle.cron()
    assert backend.records(course) == []

    moodle.php("add_block($id);", id=course.id)
    moodle.cron()
    assert results(backend, course, student) == WORK
    first = backend.records(course)
    assert course.modules.mean.url in [row["resource"] for row in first]

    moodle.php("remove_blocks();")
    moodle.cron()
    moodle.php("add_block($id);", id=course.id)
    moodle.cron()
    assert backend.records(course) == first


def test_anonymity_and_opting_out_hold_against_other_sources(moodle, backend, course):
    student, leaver, _ = course.students
    moodle.php(
        r"""$DB->set_field('assign', 'blindmarking', 1, ['id' => $assign]);
        \block_waypost\local\consent::set($user, false);""",
        assign=course.modules.assign.instance,
        user=leaver.id,
    )
    moodle.cron()
    viewed = {"id": "http://id.tincanapi.com/verb/viewed"}
    pairs = [(student, course.modules.feedback), (student, course.modules.assign), (leaver, course.modules.mean)]
    pairs.append((student, course.modules.mean))
    backend.post("/xapi/statements", [{"actor": u.agent, "verb": viewed, "object": {"id": m.url}} for u, m in pairs])

    kept = [(row["learner"], row["resource"]) for row in backend.records(course)]
    assert kept == [(student.agent, course.modules.mean.url)]


def test_a_reset_keeps_the_run_and_starts_the_learner_afresh(moodle, backend, course):
    student = course.students[0]
    work(moodle, course, student)
    unopened = lambda: [item["id"] for item in moodle.php(ASK, course=course.id, user=student.id)["next"]]  # noqa: E731
    assert course.modules.mean.url not in unopened()
    moodle.php(
        "reset_course_userdata((object) ['id' => $id, 'reset_gradebook_grades' => 1, 'reset_quiz_attempts' => 1]);",
        id=course.id,
    )
    assert course.modules.mean.url in unopened()
    moodle.cron()
    assert results(backend, course, student) == sorted([*WORK, ("course", "passed", round(65 / 110, 3))])


def test_privacy_export_and_deletion(moodle, backend, course):
    student, other, _ = course.students
    work(moodle, course, student)
    work(moodle, course, other)
    moodle.cron()
    (exported,) = moodle.php("return privacy_export($user, $id);", user=student.id, id=course.id)["backend"]["courses"]
    assert len(exported["records"]) == len(backend.records(course, student))
    assert {"group", "risk"} <= exported.keys()

    with backend.stopped():
        with pytest.raises(AssertionError, match="backend is not available"):
            moodle.php("return privacy_export($user, $id);", user=student.id, id=course.id)
        moodle.php("privacy_delete($user, $id);", user=student.id, id=course.id)
        moodle.cron()
    assert backend.records(course, student)
    moodle.cron()
    assert backend.records(course, student) == []
    assert results(backend, course, other) == WORK

    moodle.php("set_config('categorybinenable', 0, 'tool_recyclebin'); delete_course($id, false);", id=course.id)
    moodle.cron()
    assert backend.records(course) == []


def test_logstore_xapi_beside_the_block_counts_nothing_twice(moodle, backend, course, login):
    if not moodle.php("return (bool) get_config('logstore_xapi', 'version');"):
        pytest.skip("needs logstore_xapi installed in the Moodle")
    student, other, third = course.students
    moodle.cron()
    moodle.php("set_user_preference('htmleditor', 'textarea', $user);", user=student.id)
    moodle.php("connect_logstore($url, $key);", url=f"{backend.url}/xapi", key=backend.key)
    try:
        page = login(student)
        for url in (course.url, course.modules.book.url, course.modules.forum.url, course.modules.quiz.url):
            page.goto(url)
        page.goto(f"{course.modules.assign.url}&action=editsubmission")
        page.locator("#id_onlinetext_editor").fill("My report")
        with page.expect_response(lambda answer: answer.request.method == "POST" and "/assign/" in answer.url) as saved:
            page.get_by_role("button", name="Save changes").click()
        saved.value.finished()
        page.close()
        moodle.php("grade_assignment($cmid, $user, 10); sleep(1);", cmid=course.modules.assign.cmid, user=student.id)
        work(moodle, course, student)
        moodle.php(
            r"""\core\session\manager::loginas($user, context_system::instance(), false);
            view_module($page, $user);
            attempt_quiz($quiz, $user, [true, false]);""",
            user=other.id,
            page=course.modules.mean.cmid,
            quiz=course.modules.quiz.cmid,
        )
        moodle.cron()
        alone = backend.records(course, student)
        # With the block gone, this view can only come from logstore_xapi.
        moodle.php("remove_blocks(); view_module($cmid, $user);", cmid=course.modules.median.cmid, user=third.id)
        sent = Counter(moodle.php("return flush_logstore($user);", user=student.id))
    finally:
        moodle.php("set_config('enabled_stores', 'logstore_standard', 'tool_log');")

    assert sent[r"\mod_quiz\event\attempt_submitted"] == sent[r"\mod_assign\event\submission_graded"] == 2
    assert sent[r"\mod_book\event\chapter_viewed"] == sent[r"\mod_assign\event\assessable_submitted"] == 1
    assert backend.records(course, student) == alone
    assert backend.records(course, other) == []
    assert [row["resource"] for row in backend.records(course, third)] == [course.modules.median.url]
    assert results(backend, course, student) == WORK
