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

namespace block_waypost\privacy;

use block_waypost\local\backend_exception;
use block_waypost\local\consent;
use block_waypost\local\erasure;
use block_waypost\local\iri;
use core_privacy\local\request\approved_contextlist;
use core_privacy\local\request\approved_userlist;
use core_privacy\local\request\userlist;
use core_privacy\local\request\writer;

/**
 * Privacy requests.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\privacy\provider
 * @covers \block_waypost\local\erasure
 */
final class provider_test extends \block_waypost\tests\testcase {
    /** @var \context_course The course's context. */
    private \context_course $context;

    #[\Override]
    protected function setUp(): void {
        parent::setUp();
        writer::reset();
        $this->context = \context_course::instance($this->course->id);
    }

    /**
     * An approved request of the student's.
     *
     * @param \context $context
     * @return approved_contextlist
     */
    private function request(\context $context): approved_contextlist {
        return new approved_contextlist($this->student, 'block_waypost', [$context->id]);
    }

    public function test_all_metadata_has_its_strings(): void {
        $items = provider::get_metadata(new \core_privacy\local\metadata\collection('block_waypost'))->get_collection();
        foreach ($items as $item) {
            foreach ([$item->get_summary(), ...array_values($item->get_privacy_fields() ?? [])] as $identifier) {
                $this->assertTrue(get_string_manager()->string_exists($identifier, 'block_waypost'), $identifier);
            }
        }
    }

    public function test_someone_who_only_appeared_in_a_catalogue_is_found_after_leaving(): void {
        $this->cron();
        enrol_get_plugin('manual')->unenrol_user(current(enrol_get_instances($this->course->id, true)), $this->student->id);
        $this->cron();

        $this->assertEqualsCanonicalizing(
            [$this->context->id, \context_user::instance($this->student->id)->id],
            array_values(provider::get_contexts_for_userid($this->student->id)->get_contextids())
        );
        provider::get_users_in_context($users = new userlist($this->context, 'block_waypost'));
        $this->assertEqualsCanonicalizing([$this->student->id, $this->teacher->id], $users->get_userids());
    }

    public function test_export_holds_the_backends_data_and_what_is_waiting(): void {
        $this->view($this->module('page'));
        consent::set($this->student->id, true);
        $this->backend->answers['/v1/learners/export'] = [200, '{"courses": [{"group": "Steady", "risk": 0.25}]}'];
        provider::export_user_data($this->request($this->context));
        provider::export_user_preferences($this->student->id);

        $data = writer::with_context($this->context)->get_data(['Waypost']);
        $this->assertSame([['group' => 'Steady', 'risk' => 0.25]], $data->backend['courses']);
        $this->assertCount(1, $data->waiting);
        $this->assertSame(iri::course($this->course->id), $this->backend->bodies('/v1/learners/export')[0]['course']);
        $preferences = writer::with_context(\context_system::instance())->get_user_preferences('block_waypost');
        $this->assertSame(consent::GIVEN, $preferences->block_waypost_consent->value);
    }

    public function test_export_fails_loudly_without_the_backend(): void {
        $this->backend->go_down();
        $this->expectException(backend_exception::class);
        provider::export_user_data($this->request($this->context));
    }

    public function test_deletion_is_queued_until_it_succeeds(): void {
        global $DB;

        [$assign, $other] = [$this->module('assign'), $this->enrol()];
        $this->cron();
        $this->mark($assign, 50);
        $this->mark($assign, 60, $other);
        $this->backend->go_down();
        provider::delete_data_for_user($this->request($this->context));
        provider::delete_data_for_user($this->request(\context_user::instance($this->student->id)));
        provider::delete_data_for_user($this->request(\context_user::instance($other->id)));
        $this->assertEquals([$other->id], $DB->get_fieldset('block_waypost_result', 'userid'));
        $this->cron();
        $this->backend->answers = [];
        $this->cron();

        $erasures = $this->backend->bodies(erasure::LEARNER_PATH);
        $this->assertSame(array_fill(0, 2, iri::agent($this->student->id)), array_column($erasures, 'learner'));
        $this->assertSame([iri::course($this->course->id)], array_column($erasures, 'course'));
        $this->assertSame([], $this->records());
        $this->assertCount(1, $this->records($other));
    }

    public function test_deleting_chosen_users_and_everyone(): void {
        $this->enable_log();
        [$page, $other] = [$this->module('page'), $this->enrol()];
        $this->view($page, $other);
        provider::delete_data_for_users(new approved_userlist($this->context, 'block_waypost', [$this->student->id]));
        provider::delete_data_for_all_users_in_context($this->context);
        $this->cron(true);

        $this->assertCount(1, $this->backend->bodies(erasure::LEARNER_PATH));
        $this->assertCount(1, $this->backend->bodies(erasure::COURSE_PATH));
        $this->assertSame([], $this->backend->statements());
    }
}
