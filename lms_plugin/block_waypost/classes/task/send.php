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

use block_waypost\local\backend_exception;
use block_waypost\local\catalogue_sync;
use block_waypost\local\client;
use block_waypost\local\config;
use block_waypost\local\course;
use block_waypost\local\delivery;

/**
 * Sends the outbox and the changed catalogues, every minute.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class send extends \core\task\scheduled_task {
    /** @var int Seconds for each kind of thing, so that a backlog of one kind does not starve the others. */
    private const SHARE = 20;

    #[\Override]
    public function get_name() {
        return get_string('task_send', 'block_waypost');
    }

    #[\Override]
    public function execute() {
        course::review();
        if (!config::is_configured()) {
            return;
        }
        $client = new client(client::BACKGROUND);
        try {
            (new delivery($client, self::SHARE))->calls();
            $this->catalogues($client);
            mtrace('Statements sent to Waypost: ' . (new delivery($client, self::SHARE))->statements());
            (new delivery($client, self::SHARE))->impressions();
        } catch (backend_exception $e) {
            // Not thrown on: Moodle would double the delay each time, up to a day. The status check shows the fault.
            mtrace("Waypost did not take the data, which is kept for the next run: $e->detail");
        }
    }

    /**
     * Sends the catalogues that have changed. A course that cannot be described holds up no other.
     *
     * @param client $client
     * @throws backend_exception
     */
    private function catalogues(client $client): void {
        $delivery = new delivery($client, self::SHARE);
        foreach (catalogue_sync::stale_courseids() as $courseid) {
            if (!$delivery->has_time()) {
                break;
            }
            try {
                catalogue_sync::send($courseid, $client, $delivery);
            } catch (\Throwable $e) {
                if ($e instanceof backend_exception && $e->status !== 500) {
                    throw $e;
                }
                course::update($courseid, ['refusal' => $e->getMessage()]);
                mtrace("The catalogue of course $courseid was not sent: {$e->getMessage()}");
            }
        }
    }
}
