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
 * Grades and final results.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\grades
 * @covers \block_waypost\local\ledger
 */
final class grades_test extends \block_waypost\tests\testcase {
    public function test_only_the_current_grade_stands(): void {
        $cm = $this->module('assign');
        $scored = "scored /mod/assign/view.php?id=$cm->id";
        foreach ([20, 80, 20] as $mark) {
            $this->mark($cm, $mark);
            $this->assertSame(["$scored " . $mark / 100], $this->records());
        }
        $this->mark($cm, -1);
        $this->assertSame([], $this->records());
        $this->mark($cm, 60);
        $this->assertSame(["$scored 0.6"], $this->records());
    }

    public function test_a_grade_changed_on_another_day_replaces_the_first(): void {
        $cm = $this->module('lesson', ['grade' => 50]);
        foreach ([3 => 10, 1 => 40] as $days => $mark) {
            $this->item($cm)->update_raw_grade($this->student->id, $mark, 'mod/lesson', false, 0, null, time() - $days * DAYSECS);
        }
        $this->assertSame(["scored /mod/lesson/view.php?id=$cm->id 0.8"], $this->records());
    }

    public function test_a_mark_that_is_not_released_stays_in_moodle(): void {
        $cm = $this->module('assign', ['markingworkflow' => 1]);
        $this->mark($cm, 20);
        $this->cron();
        $this->assertSame([], array_column($this->backend->statements(), 'result'));

        $assign = new \assign($cm->context, $cm, $this->course);
        $flags = $assign->get_user_flags($this->student->id, true);
        $flags->workflowstate = ASSIGN_MARKING_WORKFLOW_STATE_RELEASED;
        $assign->update_user_flags($flags);
        $this->mark($cm, 20);
        $this->assertSame(["scored /mod/assign/view.php?id=$cm->id 0.2"], $this->records());
    }

    public function test_a_quiz_grade_is_sent_only_if_overridden(): void {
        $quiz = $this->quiz();
        $this->attempt($quiz, [1 => 0, 2 => 0]);
        $this->assertSame([], $this->records(null, 'scored'));
        $this->item($quiz)->update_final_grade($this->student->id, 7);
        $this->assertSame(["scored /mod/quiz/view.php?id=$quiz->id 0.7"], $this->records(null, 'scored'));
    }

    public function test_scales_run_from_their_lowest_step(): void {
        $scale = $this->getDataGenerator()->create_scale(['scale' => 'Poor,Fair,Good']);
        $cm = $this->module('assign', ['grade' => -$scale->id]);
        $this->mark($cm, 2);
        $this->assertSame(["scored /mod/assign/view.php?id=$cm->id 0.5"], $this->records());
    }

    public function test_the_nightly_check_finds_silent_changes_and_repeats_nothing(): void {
        global $DB;

        $cm = $this->module('assign');
        $this->mark($cm, 20);
        $this->attempt($this->quiz(), [1 => 1]);
        $this->cron();
        $DB->set_field('grade_grades', 'finalgrade', 90, ['itemid' => $this->item($cm)->id]);
        $before = count($this->backend->statements());
        $this->cron(true);
        $this->cron(true);

        $this->assertSame(["scored /mod/assign/view.php?id=$cm->id 0.9"], $this->records(null, 'scored'));
        $this->assertCount($before + 1, $this->backend->statements());
    }

    public function test_results_outlast_their_module_and_their_learners_enrolment(): void {
        [$kept, $deleted, $leaver] = [$this->module('assign'), $this->module('assign'), $this->enrol()];
        $this->mark($deleted, 30);
        $this->mark($kept, 40, $leaver);
        course_delete_module($deleted->id);
        enrol_get_plugin('manual')->unenrol_user(current(enrol_get_instances($this->course->id, true)), $leaver->id);
        $this->cron(true);

        $this->assertSame(["scored /mod/assign/view.php?id=$deleted->id 0.3"], $this->records());
        $this->assertSame(["scored /mod/assign/view.php?id=$kept->id 0.4"], $this->records($leaver));
    }

    public function test_final_results_follow_the_end_date_and_the_pass_mark(): void {
        global $DB;

        [$weak, $ungraded, $cm] = [$this->enrol(), $this->enrol(), $this->module('assign')];
        $this->mark($cm, 50);
        $this->mark($cm, 49, $weak);
        $results = function () use ($weak, $ungraded) {
            $this->cron(true);
            $verdicts = fn($user) => preg_replace('/ .*/', '', $this->records($user, 'passed|failed'));
            return array_map($verdicts, [$this->student, $weak, $ungraded]);
        };
        $this->assertSame([[], [], []], $results());

        $DB->set_field('course', 'enddate', time() - DAYSECS, ['id' => $this->course->id]);
        $this->assertSame([['passed'], ['failed'], []], $results());
        course::set_pass_mark($this->course->id, 40);
        $this->assertSame([['passed'], ['passed'], []], $results());
        $total = \grade_item::fetch_course_item($this->course->id);
        $total->gradepass = 60;
        $total->update();
        $this->assertSame([['failed'], ['failed'], []], $results());

        $DB->set_field('course', 'enddate', time() + DAYSECS, ['id' => $this->course->id]);
        $this->assertSame([[], [], []], $results());
    }

    public function test_a_pass_mark_is_a_percentage(): void {
        $this->expectExceptionMessage(get_string('error_passmark', 'block_waypost'));
        course::set_pass_mark($this->course->id, 101);
    }
}
