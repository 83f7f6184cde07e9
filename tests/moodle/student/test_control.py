"""A student's say over Waypost, and that everyone can use it, in a real Moodle with the real backend."""

import json

from tests.moodle.student.browser import PHONE, SLOT


def test_feedback_takes_effect_at_once_and_can_be_undone(student, course):
    mean, median = course.modules.mean, course.modules.median
    before = student.home().list("next")
    assert mean.name not in student.press("Not for me", student.options(mean)).list("next")
    assert len(student.list("next")) == 3
    assert student.press("Undo").list("next") == before

    student.press("I know this", student.options(median))
    assert median.name not in student.home().list("next")
    student.learning().press("Undo", student.card(median))
    assert student.home().list("next") == before


def test_undoing_a_rating_brings_back_the_one_before(student, course):
    def chosen():
        return student.slot.locator(".block-waypost-current [aria-pressed=true]").get_attribute("aria-label")

    stars = student.slot.locator(".block-waypost-current")
    student.visit(course.modules.mean.url).press("4 out of 5", stars).press("2 out of 5", stars)
    assert chosen() == "2 out of 5"
    student.press("Undo").visit(course.modules.mean.url)
    assert chosen() == "4 out of 5"
    assert "Rated 4 out of 5" in student.learning().card(course.modules.mean).inner_text()


def test_feedback_that_cannot_be_saved_says_so(student, course, backend):
    student.home()
    with backend.stopped():
        student.press("Not for me", student.options(course.modules.mean))
    assert "not saved" in student.slot.get_by_role("status").inner_text()
    assert course.modules.mean.name in student.list("next")


def test_corrections_change_the_next_list(student, course):
    assert student.home().list("review") == {}
    student.learning().press("I need practice", student.belief("Sampling"))
    assert "Set by you" in student.belief("Sampling").inner_text()
    student.press("Suggest more", student.belief("Books"))

    assert student.home().list("review") == {"Random samples": "Helps with “Sampling”, which needs more practice"}
    assert student.list("next")[course.modules.book.name] == "The kind of material you said you prefer"

    student.learning().press("Undo", student.belief("Sampling"))
    assert student.home().list("review") == {}


def test_opting_out_stops_collection_until_they_return(student, course, moodle, backend):
    notice = student.slot.locator("[data-region=notice]")
    student.home()
    assert "Your teachers can see" in notice.inner_text()
    assert student.press("Turn Waypost off").list("next") == {}
    assert student.visit(course.modules.mean.url).slot.inner_text().strip() == ""
    moodle.cron()
    assert backend.records(course, student.user) == []

    student.learning().press("Turn Waypost on")
    assert course.modules.mean.name in student.home().list("next")
    assert notice.count() == 0


def test_under_opt_in_nothing_is_kept_before_they_agree(student, course, moodle, backend):
    moodle.configure(consent="opt_in", risk=0)
    assert student.visit(course.modules.mean.url).list("next") == {}
    assert "who may need help" not in student.slot.inner_text()
    assert student.violations() == []
    moodle.cron()
    assert backend.records(course, student.user) == []
    assert student.press("Turn Waypost on").list("next")


def test_only_what_came_into_view_counts_as_seen(student, course, moodle):
    def seen():
        rows = moodle.php(
            "return $DB->get_fieldset('block_waypost_outbox', 'body', ['userid' => $user, 'iscall' => 1]);",
            user=student.user.id,
        )
        return [item["resource"] for row in rows for item in json.loads(row).get("shown", [])]

    moodle.php(
        "$DB->set_field('page', 'content', str_repeat('<p>Long.</p>', 200), ['id' => $id]);",
        id=course.modules.mean.instance,
    )
    student.visit(course.modules.mean.url)
    assert seen() == []
    with student.page.expect_response(lambda response: "record_shown" in response.url):
        student.card(course.modules.median).scroll_into_view_if_needed()
    assert seen() == [course.modules.median.url]


def test_teachers_get_a_link_to_the_report_and_no_lists(course, login):
    page = login(course.teacher)
    page.goto(course.url)
    assert page.locator(SLOT).count() == 0
    page.goto(f"/report/view.php?courseid={course.id}")
    link = page.get_by_role("main").get_by_role("link", name="Waypost report")
    assert link.get_attribute("href").endswith(f"/blocks/waypost/report.php?id={course.id}")
    refusal = page.request.get(f"/blocks/waypost/learning.php?id={course.id}")
    assert not refusal.ok
    assert "This is for students" in refusal.text()


def test_the_keyboard_alone_gives_and_undoes_feedback(student, course):
    keyboard, mean = student.page.keyboard, course.modules.mean

    def focus_after(*keys):
        for key in keys:
            keyboard.press(key)
            student.settle()
        return student.page.locator(":focus").text_content().split()

    student.home().slot.get_by_role("button", name="Got it").focus()
    assert focus_after("Enter") == ["The", "mean", "(Page)"]
    assert focus_after("Tab", "Enter", "Tab") == ["Not", "for", "me"]
    assert focus_after("Escape") == ["Feedback", "on"]
    assert focus_after("Space", "Tab", "Enter") == ["Undo"]
    assert mean.name not in student.list("next")
    assert focus_after("Enter") == ["The", "mean", "(Page)"]

    student.learning().belief("Spread").get_by_role("button", name="I know this").focus()
    assert focus_after("Enter") == ["I", "know", "this"]
    assert student.page.locator(":focus").get_attribute("aria-pressed") == "true"


def test_axe_finds_nothing_and_a_phone_needs_no_sideways_scrolling(student_of, course, moodle):
    for index, options in enumerate([{}, {"viewport": PHONE}]):
        student = student_of(index, **options)
        moodle.php("attempt_quiz($cmid, $user, [false, false]);", cmid=course.modules.quiz.cmid, user=student.user.id)

        def check(student=student):
            assert student.violations() == []
            right = student.slot.locator("*").evaluate_all(
                "all => Math.max(...all.map(e => e.getBoundingClientRect().right))"
            )
            assert right <= student.page.viewport_size["width"]

        student.home().options(course.modules.variance)
        check()
        student.press("3 out of 5", student.card(course.modules.variance))
        check()
        student.visit(course.modules.mean.url)
        check()
        student.learning().press("Steady")
        check()


def test_the_apps_web_service_gives_the_tab(student, course, moodle):
    """The app itself is not run: this makes the calls that it makes, with a token."""
    token = moodle.php(
        """
        set_config('enablewebservices', 1);
        require_once($CFG->libdir . '/adminlib.php');
        (new admin_setting_enablemobileservice('enablemobilewebservice', '', '', 0))->write_setting(1);
        $service = $DB->get_record('external_services', ['shortname' => MOODLE_OFFICIAL_MOBILE_SERVICE]);
        $context = context_system::instance();
        return \\core_external\\util::generate_token(EXTERNAL_TOKEN_PERMANENT, $service, $user, $context);
        """,
        user=student.user.id,
    )

    def call(function, **fields):
        form = {"wstoken": token, "wsfunction": function, "moodlewsrestformat": "json", **fields}
        return student.page.request.post("/webservice/rest/server.php", form=form).json()

    def content(method):
        args = {"args[0][name]": "courseid", "args[0][value]": course.id}
        return call("tool_mobile_get_content", component="block_waypost", method=method, **args)

    def names():
        [shown] = json.loads(content("course_tab")["otherdata"][0]["value"])["lists"]
        return [item["name"] for item in shown["items"]]

    assert "block_waypost" in [
        plugin["addon"] for plugin in call("tool_mobile_get_plugins_supporting_mobile")["plugins"]
    ]
    assert content("init")["restrict"]["courses"] == [course.id]
    assert names()[0] == "The mean"
    call("block_waypost_give_feedback", courseid=course.id, cmid=course.modules.mean.cmid, kind="known", value=1)
    assert "The mean" not in names()
    learning = content("learning")
    assert json.loads(learning["otherdata"][0]["value"])["profile"]["feedback"][0]["name"] == "The mean"
    assert "The mean" not in learning["templates"][0]["html"]
