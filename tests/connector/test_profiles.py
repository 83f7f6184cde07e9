import pytest

from tests.connector.support import COURSE, INFO, PAGE, QUIZ, SITE, activity, batch_of, key, record_of, statement
from waypost_schemas.record import Action, Origin
from waypost_schemas.statement import BLOCK_CATEGORY

ATTEMPT = f"{SITE}/mod/quiz/attempt.php?attempt=3&cmid=8"
QUESTION = f"{SITE}/question/question.php?cmid=8&id=12"
FORUM = f"{SITE}/mod/forum/view.php?id=6"
BOOK = f"{SITE}/mod/book/view.php?id=5"
H5P = f"{SITE}/mod/h5pactivity/view.php?id=4"
SUBMITTED = "\\mod_quiz\\event\\attempt_submitted"
COMPLETION = "\\core\\event\\course_module_completion_updated"
EDX_COURSE = "https://edx.example/course/course-v1:X+Y+Z"
EDX_KEY = "block-v1:X+Y+Z+type@problem+block@ab12"


def place(one):
    record = record_of(one)
    return record.resource, record.part


def is_dropped(one):
    return batch_of(one).dropped == 1


@pytest.mark.parametrize(
    ("target", "parents", "expected"),
    [
        (ATTEMPT, [], (QUIZ, "")),
        (QUESTION, [], (QUIZ, "question:12")),
        (f"{BOOK}&chapterid=2", [f"{BOOK}&chapterid=1"], (BOOK, "chapter:2")),
        (f"{SITE}/mod/assign/view.php?id=7#submission", [], (f"{SITE}/mod/assign/view.php?id=7", "")),
        (f"{SITE}/mod/forum/discuss.php?d=1#p2", [f"{SITE}/mod/forum/discuss.php?d=1", FORUM], (FORUM, "")),
        (
            f"{SITE}/mod/wiki/view.php?pageid=3",
            [f"{SITE}/mod/wiki/view.php?id=9"],
            (f"{SITE}/mod/wiki/view.php?id=9", ""),
        ),
        (f"{H5P}?subContentId=ab-1", [], (H5P, "h5p:ab-1")),
        (f"{H5P}#ab-1", [], (H5P, "h5p:ab-1")),
        (f"{SITE}/xapi/activity/77?subContentId=ab-1", [H5P], (H5P, "h5p:ab-1")),
        (f"{SITE}/mod/hvp/embed.php?id=3", [], (f"{SITE}/mod/hvp/view.php?id=3", "")),
        (activity("https://v.example/1", "video"), [PAGE], (PAGE, "video:https://v.example/1")),
        (COURSE, [], (COURSE, "")),
    ],
)
def test_what_is_inside_a_moodle_module_belongs_to_it(target, parents, expected):
    assert place(statement("completed", target, parents=[*parents, COURSE])) == expected


def test_an_answer_has_one_key_from_the_block_and_from_both_logstores():
    grouped = {"contextActivities": {"grouping": [activity(iri) for iri in (COURSE, QUIZ, ATTEMPT)]}}
    grouped["extensions"] = {INFO: {"event_name": SUBMITTED}}
    parents = [ATTEMPT, QUIZ, COURSE]
    old, new, block, retry = batch_of(
        statement("answered", QUESTION, context=grouped, result={"response": "True"}),
        statement("answered", QUESTION, parents=parents, event=SUBMITTED, result={"response": "true"}),
        statement("answered", QUESTION, parents=parents, category=BLOCK_CATEGORY, result={"success": True}),
        statement("answered", QUESTION, parents=[ATTEMPT.replace("=3", "=4"), COURSE], category=BLOCK_CATEGORY),
    ).records
    assert key(old) == key(new) == key(block) != key(retry)
    assert (old.course, new.origin, block.origin) == (COURSE, Origin.STATEMENT, Origin.BLOCK)


def test_the_block_can_revise_a_result():
    info = {"event_name": "\\core\\event\\user_graded", "block_waypost": "0.1.0", "revision": 4}
    record = record_of(statement("scored", QUIZ, context={"extensions": {INFO: info}}, result={"success": True}))
    assert (record.origin, record.revision, record.success) == (Origin.BLOCK, 4, True)


def test_logstores_success_counts_for_a_question_but_only_failure_for_an_attempt():
    def success(verb, target, sent):
        return record_of(statement(verb, target, event=SUBMITTED, result={"success": sent, "response": "x"})).success

    assert [success("completed", ATTEMPT, True), success("completed", ATTEMPT, False)] == [None, False]
    assert success("answered", QUESTION, True) is True


def test_moodles_completion_does_not_repeat_the_attempts_result():
    assert record_of(statement("completed", H5P, event=COMPLETION, result={"success": False})).success is None


@pytest.mark.parametrize("sender", [{"event": COMPLETION}, {"category": BLOCK_CATEGORY}])
@pytest.mark.parametrize("verb", ["completed", "uncompleted"])
def test_moodles_completion_hands_no_work_in(sender, verb):
    for kind in ("assign", "quiz", "workshop"):
        assert is_dropped(statement(verb, f"{SITE}/mod/{kind}/view.php?id=8", **sender))
    assert record_of(statement(verb, PAGE, **sender)).action == Action[verb.upper()]


@pytest.mark.parametrize("sender", [{"event": SUBMITTED}, {"category": BLOCK_CATEGORY}])
def test_an_attempt_is_handed_in_before_it_has_a_score(sender):
    assert record_of(statement("completed", ATTEMPT, **sender)).action == Action.COMPLETED


@pytest.mark.parametrize("result", [{"response": None, "completion": True}, {"response": "", "completion": False}])
def test_a_question_left_blank_is_no_answer(result):
    assert is_dropped(statement("answered", QUESTION, event=SUBMITTED, result={**result, "success": False}))


def test_the_block_gives_a_question_left_blank_as_wrong():
    result = {"score": {"scaled": 0}, "success": False, "completion": False}
    record = record_of(statement("answered", QUESTION, category=BLOCK_CATEGORY, result=result))
    assert (record.part, record.score, record.success) == ("question:12", 0, False)


def test_what_may_be_anonymous_is_taken_only_from_the_block():
    feedback, viewed = f"{SITE}/mod/feedback/view.php?id=3", "\\mod_feedback\\event\\course_module_viewed"
    assert is_dropped(statement("viewed", feedback, event=viewed))
    assert is_dropped(statement("submitted", user="anonymous"))
    assert record_of(statement("viewed", feedback, event=viewed, category=BLOCK_CATEGORY)).resource == feedback


def test_logstores_event_name_outranks_its_verb():
    discussion = activity(f"{SITE}/mod/forum/discuss.php?d=1", "discussion", "My own words")
    batch = batch_of(
        statement("create", discussion, parents=[FORUM, COURSE], event="\\mod_forum\\event\\discussion_created"),
        statement("resumed", COURSE, event="\\core\\event\\user_enrolment_updated"),
    )
    assert ([record.action for record in batch.records], batch.dropped) == ([Action.POSTED], 1)
    assert not any(seen.title for seen in batch.resources)


def test_h5p_sub_content_is_a_part_and_its_clicks_are_dropped():
    whole, library = "https://h5p.example/9", "http://h5p.org/libraries/H5P.QuestionSet-1.17"
    assert place(statement("completed", f"{whole}?subContentId=ab", parents=[whole])) == (whole, "h5p:ab")
    assert place(statement("completed", whole, category=library)) == (whole, "")
    assert is_dropped(statement("interacted", whole, category=library))


def test_video():
    video = activity("uuid://1", "video")
    progress = {"extensions": {"https://w3id.org/xapi/video/extensions/progress": 0.4}}
    paused = record_of(statement("paused", video, parents=["course-v1:A+B+C"], result=progress))
    assert (paused.action, paused.progress, paused.course) == (Action.PROGRESSED, 0.4, "course-v1:A+B+C")
    assert is_dropped(statement("interacted", video))


def test_cmi5():
    unit, course = "https://lms.example/au/1", activity("urn:course:1", "course")
    progress = {"extensions": {"https://w3id.org/xapi/cmi5/result/extensions/progress": 40}}
    assert record_of(statement("progressed", unit, result=progress)).progress == 0.4
    assert record_of(statement("failed", unit)).success is False
    waived = record_of(statement("waived", unit, result={"success": True}))
    assert (waived.action, waived.success) == (Action.COMPLETED, None)
    satisfied = record_of(statement("satisfied", course, parents=[]))
    assert (satisfied.course, satisfied.resource) == ("urn:course:1", "urn:course:1")
    assert is_dropped(statement("abandoned", unit)) and is_dropped(statement("satisfied", activity(unit, "block")))


@pytest.mark.parametrize(
    ("target", "part"),
    [
        (EDX_KEY, ""),
        (f"https://edx.example/xblock/{EDX_KEY}/hint/2", ""),
        (f"https://edx.example/courses/course-v1:X+Y+Z/jump_to/{EDX_KEY}", ""),
        (f"https://edx.example/xblock/{EDX_KEY}_2_1", "question:2_1"),
    ],
)
def test_an_open_edx_block_has_one_name(target, part):
    assert place(statement("evaluated", target, parents=[EDX_COURSE])) == (
        f"https://edx.example/xblock/{EDX_KEY}",
        part,
    )


def test_plain_xapi():
    course, test = activity("urn:c", "course"), activity("urn:test", "assessment")
    answer = statement("answered", activity("urn:q1", "cmi.interaction"), parents=[test, course])
    assert place(answer) == ("urn:test", "question:urn:q1")
    assert place(statement("posted", activity("urn:thread", "discussion"), parents=[course])) == ("urn:c", "")
    assert record_of(statement("experienced", "urn:slide", parents=[])).course is None
    assert record_of(statement("aced", test, result={"score": {"scaled": 1}})).action == Action.SCORED
    package = record_of(statement("passed", activity("urn:package", "course")))
    assert (package.course, package.resource) == (COURSE, "urn:package")
