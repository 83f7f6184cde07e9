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
 * Which courses use Waypost.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\course
 * @covers \block_waypost\local\config
 */
final class course_test extends \block_waypost\tests\testcase {
    public function test_the_block_the_categories_or_the_whole_site(): void {
        $generator = $this->getDataGenerator();
        $faculty = $generator->create_category();
        $school = $generator->create_category(['parent' => $faculty->id]);
        $courses = [
            $this->course->id,
            $generator->create_course(['category' => $faculty->id])->id,
            $generator->create_course(['category' => $school->id])->id,
            $generator->create_course()->id,
            SITEID,
        ];
        $expected = [
            '' => [true, false, false, false, false],
            $school->id => [true, false, true, false, false],
            $faculty->id => [true, true, true, false, false],
            config::ALL_COURSES => [true, true, true, true, false],
        ];
        foreach ($expected as $setting => $using) {
            set_config('courses', $setting, 'block_waypost');
            $this->assertSame($using, array_map(course::uses_waypost(...), $courses));
        }
        $this->cron();
        $this->assertCount(4, $this->backend->bodies('/v1/catalogue'));

        \core\plugininfo\block::enable_plugin('waypost', 0);
        $this->assertSame([], array_filter($courses, course::uses_waypost(...)));
    }

    public function test_nothing_leaves_a_course_that_does_not_use_it(): void {
        $this->view($this->module('page'));
        $this->remove_block();
        $this->attempt($this->quiz(), [1 => 1]);
        $this->mark($this->module('assign'), 50);
        $this->cron(true);
        try {
            backend::ask($this->course->id, $this->student->id, '/v1/recommendations');
            $this->fail('It asked');
        } catch (backend_exception) {
            $this->assertSame(0, $this->backend->tries);
        }
    }

    public function test_nothing_is_gathered_until_the_site_is_connected(): void {
        global $DB;

        set_config('key', '', 'block_waypost');
        $this->view($this->module('page'));
        $this->cron(true);
        $this->assertSame([0, 0], [$DB->count_records('block_waypost_outbox'), $this->backend->tries]);
    }

    public function test_another_backend_is_told_everything_again(): void {
        global $CFG;
        require_once($CFG->libdir . '/adminlib.php');

        $this->mark($this->module('assign'), 50);
        consent::set($this->enrol()->id, false);
        $before = [$this->records(), $this->catalogue(), $this->backend->bodies(consent::PATH)];
        $this->backend->received = [];
        admin_write_settings(['s_block_waypost_url' => ' https://new.example.com/ ', 's_block_waypost_key' => 'new secret']);

        $this->assertSame(['https://new.example.com', 'new secret'], [config::url(), config::key()]);
        $this->assertStringNotContainsString('secret', get_config('block_waypost', 'key'));
        $this->assertSame($before, [$this->records(), $this->catalogue(), [$this->backend->bodies(consent::PATH)[0]]]);
    }

    public function test_turning_risk_off_reaches_the_backend(): void {
        global $CFG;
        require_once($CFG->libdir . '/adminlib.php');

        $this->assertTrue($this->catalogue()['risk']);
        admin_write_settings(['s_block_waypost_risk' => '0']);
        $this->assertFalse($this->catalogue()['risk']);
    }

    public function test_stopping_drops_all_that_waits_except_deletions(): void {
        $courseid = $this->course->id;
        $this->cron();
        $this->backend->received = [];
        outbox::queue_call('POST', '/v1/impressions', ['course' => 'c', 'shown' => []], $courseid, $this->student->id);
        outbox::queue_call('POST', '/v1/report/form', ['action' => 'contacted'], $courseid);
        erasure::user($this->teacher->id, $courseid);
        run::close_with_results($courseid);
        $this->remove_block();
        $this->assertSame([erasure::LEARNER_PATH], array_column($this->backend->received, 'path'));

        $this->add_block();
        $this->cron();
        $this->assertCount(1, $this->backend->bodies('/v1/courses/reset'));
    }

    public function test_a_stopped_courses_reset_is_told_only_when_it_starts_again(): void {
        $this->cron();
        $this->remove_block();
        $this->backend->received = [];
        reset_course_userdata((object) ['id' => $this->course->id, 'reset_completion' => 1]);
        (new delivery(new client(), 60))->calls();
        $this->cron(true);
        $this->assertSame([], $this->backend->received);

        $this->add_block();
        $this->cron();
        $this->assertSame(['/v1/courses/reset', '/v1/catalogue'], array_column($this->backend->received, 'path'));
        $this->assertSame(iri::time(course::state($this->course->id)->timereset), $this->backend->received[0]['body']['at']);
    }
}
