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
 * Opting in and out.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\consent
 */
final class consent_test extends \block_waypost\tests\testcase {
    public function test_opting_out_stops_collection_and_tells_the_backend_at_once(): void {
        $page = $this->module('page');
        $this->view($page);
        consent::set($this->student->id, false);
        $this->assertSame([['learner' => iri::agent($this->student->id), 'given' => false]], $this->backend->bodies(consent::PATH));

        $this->view($page);
        $this->mark($this->module('assign'), 50);
        $this->cron(true);
        $this->assertSame([], $this->backend->statements());
        $this->assertSame(['staff'], array_column($this->catalogue()['members'], 'role'));
        $this->expectException(backend_exception::class);
        backend::ask($this->course->id, $this->student->id, '/v1/profile');
    }

    public function test_choices_made_in_an_outage_arrive_in_order_and_before_events(): void {
        $this->backend->go_down();
        consent::set($this->student->id, false);
        consent::set($this->student->id, true);
        $this->view($this->module('page'));
        $this->backend->answers = [];
        backend::ask($this->course->id, $this->student->id, '/v1/recommendations');

        $this->assertSame([false, true], array_column($this->backend->bodies(consent::PATH), 'given'));
        $this->assertSame('/v1/recommendations', end($this->backend->received)['path']);
        $this->assertCount(1, $this->backend->statements());
    }

    public function test_what_was_done_while_opted_out_stays_private_on_return(): void {
        global $DB;

        $this->enable_log();
        consent::set($this->student->id, false);
        $this->view($this->module('page'));
        $this->mark($this->module('assign'), 50);
        $DB->set_field('logstore_standard_log', 'timecreated', time() - HOURSECS);
        $DB->set_field('grade_grades', 'timemodified', time() - HOURSECS);
        consent::set($this->student->id, true);
        $this->cron(true);

        $this->assertSame([], $this->records());
    }

    public function test_under_opt_in_nothing_leaves_until_they_agree(): void {
        global $CFG;
        require_once($CFG->libdir . '/adminlib.php');

        $this->enable_log();
        [$page, $undecided] = [$this->module('page'), $this->enrol()];
        $this->view($page, $undecided);
        admin_write_settings(['s_block_waypost_consent' => 'opt_in']);
        $this->view($page);
        $this->assertSame('opt_in', $this->catalogue()['consent']);
        $this->assertSame(['staff'], array_column($this->catalogue()['members'], 'role'));
        $this->assertSame([], $this->backend->statements());

        consent::set($this->student->id, true);
        $this->assertSame(["viewed /mod/page/view.php?id=$page->id"], $this->records());
        $this->assertSame([], $this->records($undecided));
        $this->assertSame(['student', 'staff'], array_column($this->catalogue()['members'], 'role'));
    }

    public function test_moving_to_opt_out_sends_the_past_of_the_undecided_after_the_new_policy(): void {
        global $CFG;
        require_once($CFG->libdir . '/adminlib.php');

        $this->enable_log();
        admin_write_settings(['s_block_waypost_consent' => 'opt_in']);
        [$page, $assign, $refuser] = [$this->module('page'), $this->module('assign'), $this->enrol()];
        consent::set($refuser->id, false);
        foreach ([$this->student, $refuser] as $user) {
            $this->view($page, $user);
            $this->mark($assign, 50, $user);
        }
        $this->assertSame([], $this->records());

        admin_write_settings(['s_block_waypost_consent' => 'opt_out']);
        course::review();
        $this->runAdhocTasks(\block_waypost\task\backfill::class);
        $this->assertSame(0, (new delivery(new client(), 60))->statements());
        $past = ["scored /mod/assign/view.php?id=$assign->id 0.5", "viewed /mod/page/view.php?id=$page->id"];
        $this->assertSame([$past, []], [$this->records(), $this->records($refuser)]);
    }
}
