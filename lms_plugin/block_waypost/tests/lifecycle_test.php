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

namespace block_waypost;

use backup;
use block_waypost\local\consent;
use block_waypost\local\course;
use block_waypost\local\erasure;
use block_waypost\local\iri;

/**
 * Copying, resetting and deleting courses, and upgrading and removing the plugin.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\observer
 * @covers \block_waypost\local\course_copy
 * @covers \block_waypost\local\run
 */
final class lifecycle_test extends tests\testcase {
    /**
     * Copies the course's content, without its users.
     *
     * @param int $courseid Where to; by default, a new course.
     * @param callable|null $between What happens between the backup and the restore.
     * @return int The copy.
     */
    private function copy(int $courseid = 0, ?callable $between = null): int {
        global $CFG, $USER;
        require_once($CFG->dirroot . '/backup/util/includes/backup_includes.php');
        require_once($CFG->dirroot . '/backup/util/includes/restore_includes.php');

        $how = [backup::INTERACTIVE_NO, backup::MODE_IMPORT, $USER->id];
        $backup = new \backup_controller(backup::TYPE_1COURSE, $this->course->id, backup::FORMAT_MOODLE, ...$how);
        $backup->execute_plan();
        $between && $between();
        $how[] = $courseid ? backup::TARGET_EXISTING_ADDING : backup::TARGET_NEW_COURSE;
        $courseid = $courseid ?: \restore_dbops::create_new_course('Next term', 'next', $this->course->category);
        $restore = new \restore_controller($backup->get_backupid(), $courseid, ...$how);
        $restore->execute_precheck();
        $restore->execute_plan();
        $backup->destroy();
        $restore->destroy();
        return $courseid;
    }

    public function test_a_copy_names_its_original_and_none_of_its_learners(): void {
        $modules = [$this->module('page', ['name' => 'Same']), $this->module('page', ['name' => 'Same']), $this->quiz()];
        $this->attempt($modules[2], [1 => 1]);
        course::set_pass_mark($this->course->id, 65);
        $copy = $this->catalogue($this->copy(0, fn() => set_coursemodule_name($modules[0]->id, 'Renamed since')));

        $this->assertSame(iri::course($this->course->id), $copy['copied_from']);
        $this->assertSame(array_map(iri::module(...), $modules), array_column($copy['resources'], 'copied_from'));
        $this->assertSame([0.65, []], [$copy['pass_mark'], $copy['members']]);
        $this->assertStringNotContainsString(json_encode($copy['course']), json_encode($this->backend->statements()));
    }

    public function test_a_copy_without_the_block_is_matched_too(): void {
        $this->remove_block();
        set_config('courses', 'all', 'block_waypost');
        $modules = [$this->module('page', ['name' => 'Same']), $this->module('page', ['name' => 'Same']), $this->quiz()];
        course::set_pass_mark($this->course->id, 65);
        $copy = $this->catalogue($this->copy());

        $this->assertSame([iri::course($this->course->id), 0.65], [$copy['copied_from'], $copy['pass_mark']]);
        $this->assertSame(array_map(iri::module(...), $modules), array_column($copy['resources'], 'copied_from'));
    }

    public function test_importing_a_little_does_not_make_a_copy(): void {
        $this->module('page');
        $other = $this->getDataGenerator()->create_course();
        array_map(fn() => $this->module('page', ['course' => $other->id]), range(1, 3));

        $this->assertArrayNotHasKey('copied_from', $this->catalogue($this->copy($other->id)));
    }

    public function test_a_reset_in_an_outage_still_closes_the_run_with_its_learners_and_results(): void {
        global $DB;

        $this->mark($this->module('assign'), 90);
        $this->attempt($this->quiz(), [1 => 1, 2 => 1]);
        $this->backend->go_down();
        reset_course_userdata((object) [
            'id' => $this->course->id,
            'reset_gradebook_grades' => 1,
            'reset_quiz_attempts' => 1,
            'unenrol_users' => [$DB->get_field('role', 'id', ['shortname' => 'student'])],
        ]);
        $this->cron();
        $this->backend->answers = [];
        $this->cron(true);

        $calls = array_values(array_diff(array_column($this->backend->received, 'path'), ['/xapi/statements']));
        $this->assertSame(['/v1/catalogue', '/v1/courses/reset', '/v1/catalogue'], $calls);
        $roles = array_map(fn($body) => array_column($body['members'], 'role'), $this->backend->bodies('/v1/catalogue'));
        $this->assertSame([['student', 'staff'], ['staff']], $roles);
        $this->assertCount(3, $this->records(null, 'passed|scored|completed'));
        $last = max(array_column($this->backend->standing(), 'timestamp'));
        $this->assertGreaterThan($last, $this->backend->bodies('/v1/courses/reset')[0]['at']);
    }

    public function test_a_reset_of_dates_alone_keeps_the_run(): void {
        reset_course_userdata((object) ['id' => $this->course->id, 'reset_events' => 1, 'reset_gradebook_grades' => 0]);
        $this->cron();
        $this->assertSame([], $this->backend->bodies('/v1/courses/reset'));
    }

    public function test_a_deleted_course_is_deleted_at_the_backend(): void {
        global $DB;

        $this->mark($this->module('assign'), 90);
        delete_course($this->course, false);
        $this->cron(true);

        $deletion = ['path' => erasure::COURSE_PATH, 'body' => ['course' => iri::course($this->course->id)]];
        $this->assertSame([$deletion], $this->backend->received);
        foreach (['course', 'learner', 'outbox', 'result'] as $table) {
            $this->assertSame(0, $DB->count_records("block_waypost_$table"));
        }
    }

    public function test_a_deleted_user_is_erased_at_the_backend(): void {
        $this->view($this->module('page'));
        delete_user($this->student);

        $this->assertSame([], $this->records());
        $this->assertSame([iri::agent($this->student->id)], array_column($this->backend->bodies(erasure::LEARNER_PATH), 'learner'));
    }

    public function test_an_upgrade_keeps_the_outbox_and_checks_the_catalogues(): void {
        global $CFG;
        require_once($CFG->dirroot . '/blocks/waypost/db/upgrade.php');

        $page = $this->module('page');
        $this->cron();
        $this->view($page);
        $this->assertTrue(xmldb_block_waypost_upgrade(0));
        $this->assertEquals([$this->course->id], local\catalogue_sync::stale_courseids());
        $this->assertCount(1, $this->records());
    }

    public function test_uninstalling_delivers_promised_deletions_or_says_that_it_could_not(): void {
        global $CFG;
        require_once($CFG->dirroot . '/blocks/waypost/db/uninstall.php');

        $this->backend->go_down();
        consent::set($this->student->id, false);
        erasure::user($this->student->id);
        $this->expectOutputRegex('/could not be delivered \(2\)/');
        xmldb_block_waypost_uninstall();
        $this->backend->answers = [];
        xmldb_block_waypost_uninstall();

        $this->assertSame([consent::PATH, erasure::LEARNER_PATH], array_column($this->backend->received, 'path'));
        $this->assertSame(consent::UNDECIDED, consent::state($this->student->id));
    }
}
