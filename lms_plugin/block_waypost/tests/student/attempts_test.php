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

namespace block_waypost\student;

use block_waypost\tests\testcase;
use cm_info;
use mod_quiz\quiz_settings;

/**
 * Tests of whether a learner may have a go.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers     \block_waypost\student\attempts
 */
final class attempts_test extends testcase {
    /**
     * The student's state.
     *
     * @param cm_info $cm
     * @return string
     */
    private function state(cm_info $cm): string {
        $userid = $this->student->id;
        return (new attempts($this->course->id, $userid))->state(get_fast_modinfo($this->course->id, $userid)->get_cm($cm->id));
    }

    public function test_a_quiz_is_spent_after_its_last_attempt_unless_overridden(): void {
        $quiz = $this->quiz(['attempts' => 1]);
        $this->assertSame(attempts::OPEN, $this->state($quiz));
        $this->attempt($quiz, [1 => 0, 2 => 0]);
        $this->assertSame(attempts::SPENT, $this->state($quiz));

        $override = ['quiz' => $quiz->instance, 'userid' => $this->student->id, 'attempts' => 2];
        $this->getDataGenerator()->get_plugin_generator('mod_quiz')->create_override($override);
        $this->assertSame(attempts::OPEN, $this->state($quiz));
    }

    public function test_an_enforced_delay_holds_back_the_retry(): void {
        $quiz = $this->quiz(['delay1' => HOURSECS]);
        $this->attempt($quiz, [1 => 0, 2 => 0]);
        $this->assertSame(attempts::SPENT, $this->state($quiz));
    }

    public function test_an_unfinished_attempt_is_under_way(): void {
        $quiz = $this->quiz();
        $this->setUser($this->student);
        quiz_prepare_and_start_new_attempt(quiz_settings::create($quiz->instance, $this->student->id), 1, null);
        $this->assertSame(attempts::UNDER_WAY, $this->state($quiz));
    }

    public function test_what_cannot_be_started_is_shut(): void {
        $shut = [
            'early quiz' => $this->quiz(['timeopen' => time() + DAYSECS]),
            'closed quiz' => $this->quiz(['timeclose' => time() - DAYSECS]),
            'empty quiz' => $this->module('quiz'),
            'closed choice' => $this->module('choice', ['timeclose' => time() - DAYSECS]),
            'closed lesson' => $this->module('lesson', ['deadline' => time() - DAYSECS]),
            'early package' => $this->module('scorm', ['timeopen' => time() + DAYSECS]),
        ];
        $this->assertSame(array_fill_keys(array_keys($shut), attempts::SHUT), array_map($this->state(...), $shut));
    }

    public function test_an_override_opens_a_closed_quiz_for_its_learner_alone(): void {
        $quiz = $this->quiz(['timeclose' => time() - DAYSECS]);
        foreach ([[$this->enrol(), attempts::SHUT], [$this->student, attempts::OPEN]] as [$user, $expected]) {
            $override = ['quiz' => $quiz->instance, 'userid' => $user->id, 'timeclose' => time() + DAYSECS];
            $this->getDataGenerator()->get_plugin_generator('mod_quiz')->create_override($override);
            $this->assertSame($expected, $this->state($quiz));
        }
    }

    public function test_offline_work_is_named_but_never_retried(): void {
        $this->assertSame(attempts::SPENT, $this->state($this->module('assign')));
    }

    public function test_an_assignment_follows_its_extension_and_reopening(): void {
        global $DB;

        $past = time() - DAYSECS;
        $cm = $this->module('assign', ['assignsubmission_onlinetext_enabled' => 1, 'duedate' => $past, 'cutoffdate' => $past]);
        $this->assertSame(attempts::SHUT, $this->state($cm));

        $assign = new \assign($cm->context, $cm, $this->course);
        $assign->save_user_extension($this->student->id, time() + DAYSECS);
        $this->assertSame(attempts::OPEN, $this->state($cm));

        $submission = $assign->get_user_submission($this->student->id, true);
        foreach (['submitted' => attempts::SPENT, 'reopened' => attempts::OPEN] as $status => $expected) {
            $DB->set_field('assign_submission', 'status', $status, ['id' => $submission->id]);
            $this->assertSame($expected, $this->state($cm));
        }
    }

    public function test_a_finished_lesson_is_open_only_with_retakes(): void {
        global $DB;

        foreach ([0 => attempts::SPENT, 1 => attempts::OPEN] as $retake => $expected) {
            $cm = $this->module('lesson', ['retake' => $retake]);
            $DB->insert_record('lesson_grades', ['lessonid' => $cm->instance, 'userid' => $this->student->id, 'grade' => 10]);
            $this->assertSame($expected, $this->state($cm));
        }
    }
}
