"""What a student is told, in a real Moodle with the real backend. No test here runs cron before it looks."""

import socket

import pytest


def test_opening_material_changes_the_list(student, course):
    before = student.home().list("next")
    assert len(before) == 3
    first = next(iter(before))
    assert first == course.modules.mean.name
    assert student.page.locator(f"#module-{course.modules.mean.cmid} .block-waypost-mark").inner_text() == "Up next"
    assert student.slot.bounding_box()["y"] < student.page.locator(".course-content").bounding_box()["y"]

    assert list(student.follow(first).list("next")) == [course.modules.median.name]

    after = student.home().list("next")
    assert len(after) == 3
    assert first not in after
    assert student.page.locator(f"#module-{course.modules.mean.cmid} .block-waypost-mark").count() == 0


def test_the_list_follows_what_was_opened_in_another_tab(student, course, moodle):
    assert course.modules.mean.name in student.home().list("next")
    moodle.php("view_module($cmid, $user);", cmid=course.modules.mean.cmid, user=student.user.id)
    student.page.wait_for_function(
        "id => !window.dispatchEvent(new Event('focus')) || !document.getElementById(id)",
        arg=f"block-waypost-item-{course.modules.mean.cmid}",
        polling=200,
    )
    assert course.modules.mean.name not in student.list("next")


def test_a_failed_quiz_leads_to_the_chapter_and_a_pass_clears_it(student, course):
    quiz, book = course.modules.quiz, course.modules.book
    student.take_quiz(quiz, [False, False])
    assert list(student.list("review").values()) == ["Covers what you missed in “Spread quiz”"]

    review = student.home().list("review")
    assert set(review) == {course.modules.variance.name, book.name, quiz.name}
    assert list(review)[-1] == quiz.name

    student.follow(book.name)
    assert student.page.url == f"{book.url}&chapterid={course.chapters[1]}"
    student.follow(course.modules.variance.name)
    assert student.list("review") == {quiz.name: "You have gone over the material, so try again"}

    assert quiz.name not in "".join(student.take_quiz(quiz, [True, True]).list("review").values())
    assert set(student.home().list("review").values()) <= {"You started this and have not finished"}


def test_nothing_is_said_of_a_quiz_during_its_attempt(student, course, moodle):
    quiz = course.modules.quiz
    moodle.php("attempt_quiz($cmid, $user, [false, false]);", cmid=quiz.cmid, user=student.user.id)
    assert student.home().list("review")

    assert student.start_quiz(quiz).slot.count() == 0
    assert student.visit(quiz.url).slot.locator("li").count() == 0
    assert student.home().list("review") == {}
    assert len(student.list("next").keys() - {quiz.name}) == 3


def test_no_retry_is_offered_after_the_last_attempt(student, course, moodle):
    quiz = course.modules.quiz
    moodle.php(
        "$DB->set_field('quiz', 'attempts', 1, ['id' => $quiz]); attempt_quiz($cmid, $user, [false, false]);",
        quiz=quiz.instance,
        cmid=quiz.cmid,
        user=student.user.id,
    )
    review = student.home().list("review")
    assert review[course.modules.variance.name] == "Covers what you missed in “Spread quiz”"
    assert review[quiz.name] == "Look over your last attempt"


def test_hidden_locked_and_other_groups_activities_never_appear(student_of, course, moodle, backend):
    modules = course.modules
    closed = [modules.hidden, modules.locked, modules.groupb]
    # Everything else is opened but one page, and the teacher pins these, so only their visibility keeps them out.
    moodle.php(
        "foreach ($users as $user) { foreach ($cmids as $cmid) { view_module($cmid, $user); } }",
        users=[user.id for user in course.students[:2]],
        cmids=[
            module.cmid
            for module in vars(modules).values()
            if module not in (*closed, modules.sampling, modules.feedback)
        ],
    )
    in_a, in_b = student_of(0).home(), student_of(1)
    for module in closed:
        change = {"kind": "rule", "resource": module.url, "effect": "pin"}
        backend.post("/v1/controls", {"course": course.url, "change": change})

    assert list(in_b.home().list("next")) == [modules.groupb.name, modules.sampling.name]
    assert list(in_a.home().list("next")) == [modules.sampling.name]
    for show in (in_a.home, in_a.learning, lambda: in_a.visit(modules.mean.url)):
        html = show().slot.inner_html()
        assert [module.name for module in closed if module.name in html] == []

    moodle.php("set_coursemodule_visible($cmid, 0);", cmid=modules.sampling.cmid)
    assert in_a.home().list("next") == {}


def test_hiding_releasing_and_changing_a_grade_show_at_once(student, course, moodle):
    quiz = course.modules.quiz

    def after(code):
        moodle.php(code, cmid=quiz.cmid, user=student.user.id)
        advised = quiz.name in "".join(student.home().list("review").values())
        return advised, student.learning().belief("Spread").locator("[data-region=summary]").inner_text().split(" · ")[
            0
        ]

    assert after("attempt_quiz($cmid, $user, [false, false]);") == (True, "Needs more practice")
    assert "Missed: 2" in student.slot.locator("[data-region=session] p").inner_text()
    assert after("grade_item_of($cmid)->set_hidden(1);") == (False, "No results yet")
    assert "Missed" not in student.slot.locator("[data-region=session] p").inner_text()
    assert after("grade_item_of($cmid)->set_hidden(0);") == (True, "Needs more practice")
    assert after("grade_item_of($cmid)->update_final_grade($user, 10, 'gradebook');")[0] is False


def test_an_assignments_mark_shows_once_released_and_follows_a_change(student, course, moodle):
    assign = course.modules.assign

    def advised_after(code):
        moodle.php(code, cmid=assign.cmid, id=assign.instance, user=student.user.id)
        review = student.home().list("review")
        return assign.name in "".join([*review, *review.values()])

    assert not advised_after("grade_item_of($cmid)->set_hidden(time() + DAYSECS); grade_assignment($cmid, $user, 20);")
    assert advised_after("grade_item_of($cmid)->set_hidden(time() - 1);")
    assert not advised_after("grade_assignment($cmid, $user, 90);")


def test_marks_that_the_review_options_withhold_give_no_advice(student, course, moodle):
    quiz = course.modules.quiz
    moodle.php("$DB->set_field('quiz', 'reviewmarks', 0x10, ['id' => $id]);", id=quiz.instance)
    assert student.take_quiz(quiz, [False, False]).list("review") == {}
    assert student.home().list("review") == {}


def test_a_stopped_backend_gives_the_course_order_and_loses_nothing(student, course, moodle, backend):
    modules = course.modules
    student.home()
    with backend.stopped():
        assert student.visit(modules.mean.url).list("next") == {modules.median.name: "Next in the course"}
        student.visit(modules.median.url)
        assert list(student.home().list("next")) == [modules.forum.name, modules.variance.name, modules.book.name]
        assert student.violations() == []
        assert "cannot be reached" in student.learning().slot.inner_text()
    assert {modules.mean.name, modules.median.name}.isdisjoint(student.home().list("next"))
    viewed = [row["resource"] for row in backend.records(course, student.user) if row["action"] == "viewed"]
    assert (viewed.count(modules.mean.url), viewed.count(modules.median.url)) == (1, 1)


def test_no_page_waits_for_a_backend_that_hangs(student, course, moodle):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        moodle.configure(url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        for url in (course.url, course.modules.mean.url, f"/blocks/waypost/learning.php?id={course.id}"):
            assert "block-waypost-slot" in student.page.request.get(url).text()
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
        assert set(student.home().list("next").values()) == {"Next in the course"}


def test_a_pause_holds_while_the_backend_is_down(student, course, backend):
    student.home().press("Got it")
    backend.post("/v1/controls", {"course": course.url, "change": {"kind": "mode", "mode": "paused"}})
    assert student.home().slot.inner_text().strip() == "Your teacher has paused suggestions in this course."
    with backend.stopped():
        assert student.home().slot.inner_text().strip() == ""


@pytest.mark.parametrize("strip_tags", [0, 1])
def test_html_in_a_title_stays_text(student, course, moodle, strip_tags):
    title = '<img src=x onerror="window.ran=1"><b>R&D</b> {{#str}}yes{{/str}} 1 < 2 &lt;i&gt;'
    quiz, page = course.modules.quiz, course.modules.variance
    moodle.php(
        """
        set_config('formatstringstriptags', $strip);
        foreach ($modules as [$table, $id]) { $DB->set_field($table, 'name', $title, ['id' => $id]); }
        $DB->set_field('course_sections', 'name', $title, ['course' => $course, 'section' => 2]);
        rebuild_course_cache($course);
        attempt_quiz($cmid, $user, [false, false]);
        """,
        strip=strip_tags,
        title=title,
        modules=[["quiz", quiz.instance], ["page", page.instance]],
        course=course.id,
        cmid=quiz.cmid,
        user=student.user.id,
    )
    shown = "R&D {{#str}}yes{{/str}} 1 < 2 <i>"
    assert student.home().list("review")[course.modules.book.name] == f"Covers what you missed in “{shown}”"
    student.press("Not for me", student.options(page))
    assert student.slot.get_by_role("status").inner_text() == f"“{shown}” will not be suggested again."
    for look in (student.settle, student.learning):
        assert shown in look().slot.inner_text()
        assert student.slot.locator("b, i:not(.icon), img:not(.activityicon)").count() == 0
        assert student.page.evaluate("window.ran") is None
