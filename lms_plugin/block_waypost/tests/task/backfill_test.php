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

namespace block_waypost\task;

use block_waypost\local\course;
use block_waypost\tests\slow_backfill;

/**
 * Adding Waypost to a running course.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\task\backfill
 */
final class backfill_test extends \block_waypost\tests\testcase {
    public function test_the_past_arrives_as_it_would_have_live(): void {
        $this->enable_log();
        $this->cron();
        $page = $this->module('page', ['completion' => COMPLETION_TRACKING_MANUAL]);
        [$quiz, $assign] = [$this->quiz(), $this->module('assign')];
        $this->view($page);
        $this->setUser($this->student);
        (new \completion_info($this->course))->update_state($page, COMPLETION_COMPLETE, $this->student->id);
        $this->attempt($quiz, [1 => 1, 2 => 0]);
        $this->mark($assign, 20);
        $this->mark($assign, 70);
        $live = $this->records();
        $this->assertCount(7, $live);

        $this->remove_block();
        $this->add_block();
        $this->assertSame($live, $this->records());
        $this->remove_block();
        $this->backend->received = [];
        $this->add_block();
        $this->assertSame($live, $this->records());
    }

    public function test_what_may_not_be_recorded_is_not_backfilled(): void {
        $this->enable_log();
        $this->remove_block();
        [$page, $quiz] = [$this->module('page'), $this->quiz()];
        $feedback = $this->module('feedback', ['anonymous' => 1, 'completion' => COMPLETION_TRACKING_MANUAL]);
        $this->view($page, $this->teacher);
        $this->view($feedback);
        (new \completion_info($this->course))->update_state($feedback, COMPLETION_COMPLETE, $this->student->id);
        $this->log_in_as_student();
        $this->view($page);
        $this->log_in_as_student();
        $this->attempt($quiz, [1 => 0, 2 => 0]);
        $this->add_block();
        $this->cron(true);

        $this->assertSame([], $this->backend->standing());
    }

    public function test_an_earlier_run_gives_its_results_without_a_log(): void {
        global $DB;

        $this->remove_block();
        $this->attempt($this->quiz(), [1 => 0, 2 => 0]);
        $this->mark($this->module('assign'), 22);
        $DB->set_field('course', 'enddate', time() - DAYSECS, ['id' => $this->course->id]);
        $DB->set_field('user_enrolments', 'timeend', time() - DAYSECS);
        set_config('courses', 'all', 'block_waypost');

        $verbs = preg_replace('/ .*/', '', $this->records());
        $this->assertSame(['answered', 'answered', 'completed', 'failed', 'scored'], $verbs);
        $this->assertSame(["failed /course/view.php?id={$this->course->id} 0.2"], $this->records(null, 'failed'));
    }

    public function test_the_log_from_before_a_reset_is_left_out(): void {
        global $DB;

        $this->enable_log();
        $this->remove_block();
        $DB->delete_records('block_waypost_course');
        [$old, $new] = [$this->module('page'), $this->module('page')];
        $this->view($old);
        $DB->set_field('logstore_standard_log', 'timecreated', time() - YEARSECS);
        reset_course_userdata((object) ['id' => $this->course->id, 'reset_completion' => 1]);
        $this->view($new);
        $this->add_block();

        $this->assertSame(["viewed /mod/page/view.php?id=$new->id"], $this->records());
    }

    public function test_a_long_log_is_continued_and_waits_for_room(): void {
        global $DB;

        $this->enable_log();
        $this->remove_block();
        array_map(fn() => $this->view($this->module('page')), range(1, 5));
        set_config('courses', 'all', 'block_waypost');
        course::update($this->course->id, ['active' => 1]);
        slow_backfill::queue($this->course->id);
        $this->assertCount(4, $this->records());

        $DB->set_field('task_adhoc', 'nextruntime', 1);
        $this->assertCount(5, $this->records());
        $this->assertSame(0, $DB->count_records('task_adhoc', ['component' => 'block_waypost']));
    }
}
