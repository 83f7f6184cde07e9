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
 * Work that is in Moodle's tables but not in its log.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\submissions
 */
final class submissions_test extends \block_waypost\tests\testcase {
    public function test_submissions_are_found_without_a_log_and_sent_once(): void {
        $this->remove_block();
        [$assign, $draft, $workshop] = [$this->assign(), $this->assign(['submissiondrafts' => 1]), $this->module('workshop')];
        array_map($this->save(...), [$assign, $draft]);
        $this->getDataGenerator()->get_plugin_generator('mod_workshop')->create_submission($workshop->instance, $this->student->id);
        $this->add_block();

        $expected = ["submit /mod/assign/view.php?id=$assign->id", "submit /mod/workshop/view.php?id=$workshop->id"];
        $this->assertSame($expected, $this->records());
        $this->cron(true);
        $this->assertCount(2, $this->backend->statements());
    }

    public function test_what_an_event_told_of_is_not_sent_again(): void {
        $this->cron();
        $this->save($this->assign());
        $this->cron(true);

        $this->assertCount(1, $this->backend->statements());
    }

    public function test_a_teams_submission_is_found_for_its_members(): void {
        $this->remove_block();
        [$mate, $other, $refuser] = [$this->enrol(), $this->enrol(), $this->enrol()];
        $group = $this->getDataGenerator()->create_group(['courseid' => $this->course->id]);
        array_map(fn($user) => groups_add_member($group, $user), [$this->student, $mate, $refuser]);
        consent::set($refuser->id, false);
        $this->save($cm = $this->assign(['teamsubmission' => 1]));
        $this->add_block();

        $expected = ["scored /mod/assign/view.php?id=$cm->id"];
        $records = array_map($this->records(...), [$this->student, $mate, $other, $refuser]);
        $this->assertSame([$expected, $expected, [], []], $records);
    }

    public function test_blind_marking_keeps_a_submission_out_until_it_is_lifted(): void {
        $this->save($cm = $this->assign(['blindmarking' => 1]));
        $this->cron(true);
        $this->assertSame([], $this->records());

        (new \assign($cm->context, $cm, $this->course))->reveal_identities();
        $this->cron(true);
        $this->assertSame(["submit /mod/assign/view.php?id=$cm->id"], $this->records());
    }

    public function test_what_is_handed_in_while_logged_in_as_a_learner_is_not_found(): void {
        $cm = $this->assign();
        $this->log_in_as_student();
        $this->save($cm);
        $this->cron(true);

        $this->assertSame([], $this->records());
    }

    /**
     * Adds an assignment that takes text.
     *
     * @param array $fields
     * @return \cm_info
     */
    private function assign(array $fields = []): \cm_info {
        return $this->module('assign', $fields + ['submissiondrafts' => 0, 'assignsubmission_onlinetext_enabled' => 1]);
    }

    /**
     * The student, or whoever is logged in as them, saves some work.
     *
     * @param \cm_info $cm
     */
    private function save(\cm_info $cm): void {
        if (!\core\session\manager::is_loggedinas()) {
            $this->setUser($this->student);
        }
        $work = (object) ['onlinetext_editor' => ['itemid' => file_get_unused_draft_itemid(), 'text' => 'Mine', 'format' => 1]];
        $notices = [];
        $this->assertTrue((new \assign($cm->context, $cm, $this->course))->save_submission($work, $notices));
        $this->setAdminUser();
    }
}
