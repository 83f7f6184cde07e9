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

/**
 * Uninstall.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use block_waypost\local\backend_exception;
use block_waypost\local\client;
use block_waypost\local\config;
use block_waypost\local\consent;
use block_waypost\local\delivery;

/**
 * Delivers the waiting calls, which may be deletions that were promised, and removes what Moodle would leave behind.
 *
 * @return bool
 */
function xmldb_block_waypost_uninstall() {
    global $DB, $OUTPUT;

    if (config::is_configured()) {
        try {
            (new delivery(new client(client::BACKGROUND), 60))->calls();
        } catch (backend_exception $e) {
            echo $OUTPUT->notification(s($e->getMessage()));
        }
    }
    if ($left = $DB->count_records('block_waypost_outbox', ['iscall' => 1])) {
        echo $OUTPUT->notification(get_string('uninstall_undelivered', 'block_waypost', $left));
    }
    $DB->delete_records_list('user_preferences', 'name', consent::PREFERENCES);
    return true;
}
