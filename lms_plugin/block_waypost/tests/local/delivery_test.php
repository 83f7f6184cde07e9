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
 * Getting the outbox to the backend.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 * @covers \block_waypost\local\delivery
 * @covers \block_waypost\local\backend
 * @covers \block_waypost\local\client
 */
final class delivery_test extends \block_waypost\tests\testcase {
    /**
     * Asks for the student's recommendations.
     *
     * @return bool Whether there was an answer.
     */
    private function ask(): bool {
        try {
            backend::ask($this->course->id, $this->student->id, '/v1/recommendations');
            return true;
        } catch (backend_exception) {
            return false;
        }
    }

    public function test_a_learners_own_events_travel_with_their_request(): void {
        global $DB;

        [$page, $other] = [$this->module('page'), $this->enrol()];
        $this->view($page);
        $this->view($page, $other);
        $this->ask();

        [$request] = $this->backend->bodies('/v1/recommendations');
        $this->assertSame([iri::agent($this->student->id)], array_column($request['statements'], 'actor'));
        $this->assertEquals([$other->id], $DB->get_fieldset('block_waypost_outbox', 'userid'));
    }

    public function test_nothing_is_lost_however_the_backend_fails(): void {
        global $DB;

        $this->cron();
        $this->view($this->module('page'));
        $failures = [new backend_exception(0), [503, '{}'], [401, '{}'], [404, '{}'], [302, ''], [200, '<html>Sign in</html>']];
        foreach ($failures as $failure) {
            $this->backend->answers = ['*' => $failure];
            $this->assertFalse($this->ask());
            $this->cron();
            $this->assertSame(1, $DB->count_records('block_waypost_outbox'));
        }
        $this->backend->answers = $this->backend->received = [];
        $this->assertCount(1, $this->records());
        $this->assertSame(0, $DB->count_records('block_waypost_outbox'));
    }

    public function test_a_backlog_goes_in_batches(): void {
        $deed = statement::deed(statement::VIEWED, []);
        $statements = array_map(fn($time) => statement::make($this->course->id, $this->student->id, $time, $deed), range(1, 1200));
        outbox::queue_statements($this->course->id, $statements);
        $this->cron();

        $this->assertSame([500, 500, 200], array_map('count', $this->backend->bodies('/xapi/statements')));
    }

    public function test_learners_stop_waiting_for_a_backend_that_hangs(): void {
        $this->backend->answers = ['*' => new backend_exception(0, 'Timed out', CURLE_OPERATION_TIMEDOUT)];
        $this->assertSame([false, false, false], [$this->ask(), $this->ask(), $this->ask()]);
        $this->assertSame(1, $this->backend->tries);

        $this->backend->answers = [];
        backend::resume();
        $this->assertTrue($this->ask());
    }

    public function test_a_rejected_call_is_kept_and_holds_up_no_other(): void {
        global $DB;

        $this->backend->answers['/first'] = [400, '{}'];
        array_map(fn($path) => outbox::queue_call('POST', $path, ['n' => 1]), ['/first', '/second']);
        $this->cron();
        $this->assertCount(1, $this->backend->bodies('/second'));
        $this->assertSame(['/first'], $DB->get_fieldset('block_waypost_outbox', 'path'));

        $this->backend->answers = [];
        $DB->set_field('block_waypost_outbox', 'timerefused', time() - DAYSECS);
        $this->cron();
        $this->assertCount(1, $this->backend->bodies('/first'));
    }

    public function test_impressions_are_merged_and_never_delay_a_learner(): void {
        foreach (['a', 'b'] as $item) {
            $body = ['course' => 'c', 'shown' => [$item]];
            outbox::queue_call('POST', '/v1/impressions', $body, $this->course->id, $this->student->id);
        }
        $this->ask();
        $this->assertSame([], $this->backend->bodies('/v1/impressions'));
        backend::ask_course($this->course->id, '/v1/report');
        $this->assertSame([['course' => 'c', 'shown' => ['a', 'b']]], $this->backend->bodies('/v1/impressions'));
    }
}
