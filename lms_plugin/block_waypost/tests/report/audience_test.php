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

namespace block_waypost\report;

use block_waypost\local\consent;
use block_waypost\local\iri;

/**
 * The report's requests name only students who take part.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\report\audience
 * @covers \block_waypost\report\page
 * @covers \block_waypost\report\message_form
 */
final class audience_test extends \block_waypost\tests\testcase {
    /** @var \stdClass A student who has not answered, on a site with opt-in. */
    private \stdClass $undecided;

    #[\Override]
    protected function setUp(): void {
        parent::setUp();
        set_config('consent', 'opt_in', 'block_waypost');
        consent::set($this->student->id, true);
        $this->undecided = $this->getDataGenerator()->create_and_enrol($this->course, 'student', ['lastname' => 'Undecided']);
        $this->setUser($this->teacher);
    }

    /**
     * Opens a page of the report.
     *
     * @param array $query
     * @return string
     */
    private function open(array $query): string {
        global $PAGE;

        $PAGE->set_course($this->course);
        $PAGE->set_url(page::url($this->course->id));
        ob_start();
        try {
            (new page(new audience($this->course), $query))->show();
            return ob_get_contents();
        } finally {
            ob_end_clean();
        }
    }

    public function test_the_others_are_only_counted(): void {
        $this->open(['page' => 'help', 'search' => 'Undecided']);
        [$request] = $this->backend->bodies('/v1/report/view');
        $this->assertSame([[iri::agent($this->student->id)], []], [$request['learners'], $request['found']]);
        $this->assertSame(1, $request['left_out']);
    }

    public function test_their_own_page_asks_nothing(): void {
        $page = $this->open(['page' => 'learner', 'learner' => (int) $this->undecided->id]);
        $this->assertStringContainsString(get_string('error_noconsent', 'block_waypost'), $page);
        $this->assertSame([], $this->backend->bodies('/v1/report/view'));
    }

    public function test_a_message_to_them_leaves_no_mark(): void {
        $userids = [(int) $this->student->id, (int) $this->undecided->id];
        $form = new message_form(page::url($this->course->id), 'message', new audience($this->course), $userids);
        $form->carry_out((object) ['text' => 'Hello']);
        $this->cron();
        $this->assertSame([iri::agent($this->student->id)], $this->backend->bodies('/v1/report/form')[0]['learners']);
    }
}
