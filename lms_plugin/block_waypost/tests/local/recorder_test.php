<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace block_waypost\local;

/**
 * What learners do, through Moodle's own events.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\recorder
 * @covers \block_waypost\local\attempts
 */
final class recorder_test extends \block_waypost\tests\testcase {
    public function test_views_wait_in_the_outbox_without_a_request(): void {
        $page = $this->module('page');
        $book = $this->module('book');
        $chapter = $this->getDataGenerator()->get_plugin_generator('mod_book')->create_chapter(['bookid' => $book->instance]);
        $this->view($page);
        $this->setUser($this->student);
        course_view(\context_course::instance($this->course->id));
        \mod_book\event\chapter_viewed::create(['objectid' => $chapter->id, 'context' => $book->context])->trigger();

        $this->assertSame(0, $this->backend->tries);
        $this->assertSame([
            "viewed /course/view.php?id={$this->course->id}",
            "viewed /mod/book/view.php?id=$book->id&chapterid=$chapter->id",
            "viewed /mod/page/view.php?id=$page->id",
        ], $this->records());
    }

    public function test_staff_and_visitors_are_not_recorded(): void {
        global $DB;

        $page = $this->module('page');
        array_map(fn($user) => $this->view($page, $user), [$this->teacher, get_admin(), guest_user()]);
        $this->setUser($this->teacher);
        role_switch($DB->get_field('role', 'id', ['shortname' => 'student']), \context_course::instance($this->course->id));
        course_view(\context_course::instance($this->course->id));

        $this->cron();
        $this->assertSame([], $this->backend->statements());
    }

    public function test_completion_is_recorded_both_ways(): void {
        $page = $this->module('page', ['completion' => COMPLETION_TRACKING_MANUAL]);
        $completion = new \completion_info($this->course);
        $this->setUser($this->student);
        $completion->update_state($page, COMPLETION_COMPLETE, $this->student->id);
        $this->assertSame(["completed /mod/page/view.php?id=$page->id"], $this->records());
        $completion->update_state($page, COMPLETION_INCOMPLETE, $this->student->id);
        $this->assertContains("uncompleted /mod/page/view.php?id=$page->id", $this->records());
    }

    public function test_completion_that_a_teacher_caused_is_not_the_learners_doing(): void {
        $rules = ['completion' => COMPLETION_TRACKING_AUTOMATIC, 'completionusegrade' => 1, 'completiongradeitemnumber' => 0];
        $lesson = $this->module('lesson', $rules + ['grade' => 100]);
        $this->setUser($this->teacher);
        $this->item($lesson)->update_final_grade($this->student->id, 0);
        (new \completion_completion(['course' => $this->course->id, 'userid' => $this->student->id]))->mark_complete();

        $state = (new \completion_info($this->course))->get_data($lesson, false, $this->student->id)->completionstate;
        $this->assertEquals(COMPLETION_COMPLETE, $state);
        $this->assertSame(["scored /mod/lesson/view.php?id=$lesson->id 0"], $this->records());
    }

    public function test_logstores_copy_of_a_completion_that_a_teacher_caused_is_voided(): void {
        set_config('enabled_stores', 'logstore_xapi', 'tool_log');
        $page = $this->module('page', ['completion' => COMPLETION_TRACKING_MANUAL]);
        $this->setUser($this->teacher);
        (new \completion_info($this->course))->update_state($page, COMPLETION_COMPLETE, $this->student->id, true);

        $this->assertSame([], $this->records());
        $verbs = array_column(array_column($this->backend->statements(), 'verb'), 'id');
        $this->assertSame([statement::VOIDED, statement::COMPLETED], $verbs);
    }

    public function test_a_post_is_sent_without_its_text_or_author(): void {
        $forum = $this->module('forum');
        $this->setUser($this->student);
        $discussion = $this->getDataGenerator()->get_plugin_generator('mod_forum')->create_discussion([
            'course' => $this->course->id, 'forum' => $forum->instance, 'userid' => $this->student->id, 'message' => 'Private',
        ]);
        \mod_forum\event\discussion_created::create([
            'objectid' => $discussion->id, 'context' => $forum->context, 'other' => ['forumid' => $forum->instance],
        ])->trigger();

        $this->assertSame(["replied /mod/forum/view.php?id=$forum->id"], $this->records());
        foreach (['Private', $this->student->email, $this->student->username] as $secret) {
            $this->assertStringNotContainsString($secret, json_encode($this->backend->received));
        }
    }

    public function test_a_team_submission_counts_for_each_member(): void {
        [$mate, $other] = [$this->enrol(), $this->enrol()];
        $group = $this->getDataGenerator()->create_group(['courseid' => $this->course->id]);
        groups_add_member($group, $this->student);
        groups_add_member($group, $mate);
        $cm = $this->module('assign', ['teamsubmission' => 1, 'submissiondrafts' => 0, 'assignsubmission_onlinetext_enabled' => 1]);
        $this->setUser($this->student);
        $work = (object) ['onlinetext_editor' => ['itemid' => file_get_unused_draft_itemid(), 'text' => 'Ours', 'format' => 1]];
        $notices = [];
        (new \assign($cm->context, $cm, $this->course))->save_submission($work, $notices);

        $this->assertSame(["submit /mod/assign/view.php?id=$cm->id"], $this->records());
        $this->assertSame(["scored /mod/assign/view.php?id=$cm->id"], $this->records($mate));
        $this->assertSame([], $this->records($other));
    }

    public function test_each_attempt_has_its_own_score_and_questions(): void {
        $quiz = $this->quiz();
        $best = $this->attempt($quiz, [1 => 1, 2 => 1]);
        $this->assertSame(['answered First 1', 'answered Second 1'], $this->records(null, 'answered'));
        $worse = $this->attempt($quiz, [1 => 0]);

        $this->assertSame([
            "completed /mod/quiz/attempt.php?attempt=$best&cmid=$quiz->id 1",
            "completed /mod/quiz/attempt.php?attempt=$worse&cmid=$quiz->id 0",
        ], $this->records(null, 'completed|scored'));
        $this->assertContains('answered First 0', $this->records());
    }

    public function test_a_question_left_blank_is_wrong_if_it_carries_marks(): void {
        global $DB;

        $quiz = $this->quiz();
        $this->add_question($quiz, 'truefalse', 'Unmarked');
        $DB->set_field('quiz_slots', 'maxmark', 0, ['quizid' => $quiz->instance, 'slot' => 3]);
        $this->attempt($quiz, [1 => 1]);

        $this->assertSame(['answered First 1', 'answered Second 0'], $this->records(null, 'answered'));
        $results = array_column($this->backend->standing(), 'result');
        $this->assertSame([true, false], array_column($results, 'success'));
    }

    public function test_an_attempt_that_cron_hands_in_is_dated_by_the_learners_last_step(): void {
        $began = time() - 3 * DAYSECS;
        $quiz = $this->quiz(['timeclose' => $began + DAYSECS, 'overduehandling' => 'autosubmit']);
        $this->setUser($this->student);
        $settings = \mod_quiz\quiz_settings::create($quiz->instance, $this->student->id);
        $usage = \question_engine::make_questions_usage_by_activity('mod_quiz', $quiz->context);
        $usage->set_preferred_behaviour('deferredfeedback');
        $attempt = quiz_create_attempt($settings, 1, null, $began, false, $this->student->id);
        quiz_start_new_attempt($settings, $usage, $attempt, 1, $began);
        $id = quiz_attempt_save_started($settings, $usage, $attempt, $began)->id;
        \mod_quiz\quiz_attempt::create($id)->process_submitted_actions($began + 600, false, [1 => ['answer' => 'True']]);
        $this->setAdminUser();
        \mod_quiz\quiz_attempt::create($id)->handle_if_time_expired(time(), false);
        $this->cron(true);

        $this->assertCount(3, $this->records(null, 'answered|completed'));
        $results = array_filter($this->backend->standing(), fn($statement) => isset($statement['result']));
        $this->assertSame(array_fill(0, 3, iri::time($began + 600)), array_column($results, 'timestamp'));
    }

    public function test_an_essay_has_no_score_until_it_is_marked(): void {
        $quiz = $this->quiz();
        $this->add_question($quiz, 'essay', 'Essay');
        $id = $this->attempt($quiz, [1 => 1, 2 => 0, 3 => 'My essay']);
        $completed = "completed /mod/quiz/attempt.php?attempt=$id&cmid=$quiz->id";
        $others = ['answered First 1', 'answered Second 0'];
        $this->assertSame(['answered Essay', ...$others, $completed], $this->records(null, 'answered|completed'));

        $usage = \mod_quiz\quiz_attempt::create($id)->get_question_usage();
        $usage->manual_grade(3, 'Good', 0.5, FORMAT_HTML);
        \question_engine::save_questions_usage_by_activity($usage);
        \mod_quiz\event\question_manually_graded::create([
            'objectid' => $usage->get_question_attempt(3)->get_question_id(),
            'context' => $quiz->context,
            'other' => ['quizid' => $quiz->instance, 'attemptid' => $id, 'slot' => 3],
        ])->trigger();
        $this->assertSame(['answered Essay 0.5', ...$others, "$completed 0.5"], $this->records(null, 'answered|completed'));
        $this->assertStringNotContainsString('My essay', json_encode($this->backend->received));
    }

    public function test_a_deleted_attempt_is_taken_back(): void {
        $quiz = $this->quiz();
        quiz_delete_attempt($this->attempt($quiz, [1 => 0, 2 => 0]), \mod_quiz\quiz_settings::create($quiz->instance)->get_quiz());

        $this->assertSame([], $this->records(null, 'answered|completed|scored'));
        $this->assertContains(statement::VOIDED, array_column(array_column($this->backend->statements(), 'verb'), 'id'));
    }

    public function test_h5p_results(): void {
        $cm = $this->module('h5pactivity');
        $this->setUser($this->student);
        $handler = \core_xapi\handler::create('mod_h5pactivity');
        $statements = [];
        foreach (['' => 3, '?subContentId=abc' => 0] as $part => $raw) {
            $statements[] = \core_xapi\local\statement::create_from_data(json_decode(json_encode([
                'actor' => \core_xapi\local\statement\item_agent::create_from_user($this->student),
                'verb' => ['id' => statement::ANSWERED],
                'object' => [
                    'id' => \core_xapi\iri::generate($cm->context->id . $part, 'activity'),
                    'definition' => ['interactionType' => 'choice'],
                ],
                'result' => ['response' => 'Typed', 'score' => ['min' => 0, 'max' => 4, 'raw' => $raw, 'scaled' => $raw / 4]],
            ])));
        }
        $handler->process_statements($statements);

        $this->assertSame([
            "answered /mod/h5pactivity/view.php?id=$cm->id&subContentId=abc 0",
            "completed /mod/h5pactivity/view.php?id=$cm->id 0.75",
        ], $this->records());
        $this->assertStringNotContainsString('Typed', json_encode($this->backend->received));
    }

    public function test_what_is_done_while_logged_in_as_a_learner_is_never_theirs(): void {
        [$page, $quiz, $lesson] = [$this->module('page'), $this->quiz(), $this->module('lesson', ['grade' => 100])];
        $this->log_in_as_student();
        $this->view($page);
        $this->log_in_as_student();
        $this->attempt($quiz, [1 => 0, 2 => 0]);
        $this->log_in_as_student();
        $this->item($lesson)->update_raw_grade($this->student->id, 10);
        $this->setAdminUser();
        $this->cron(true);
        $this->assertSame([], $this->records());

        $this->item($lesson)->update_raw_grade($this->student->id, 90);
        $this->assertSame(["scored /mod/lesson/view.php?id=$lesson->id 0.9"], $this->records());
    }

    public function test_anonymous_activities_leave_no_trace(): void {
        $feedback = $this->module('feedback', ['anonymous' => 1, 'completion' => COMPLETION_TRACKING_MANUAL]);
        $blind = $this->module('assign', ['blindmarking' => 1]);
        $named = $this->module('feedback', ['anonymous' => 2]);
        array_map($this->view(...), [$feedback, $blind, $named]);
        (new \completion_info($this->course))->update_state($feedback, COMPLETION_COMPLETE, $this->student->id);
        $this->item($blind)->update_final_grade($this->student->id, 40);
        $this->cron(true);

        $this->assertSame(["viewed /mod/feedback/view.php?id=$named->id"], $this->records());
        $this->assertSame([true, true, false], array_column($this->catalogue()['resources'], 'anonymous'));
        $this->assertEquals([$named->id], array_keys(access::candidates($this->course->id, $this->student->id)));
    }
}
