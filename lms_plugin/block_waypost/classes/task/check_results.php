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

/**
 * Every night, has each course's results compared with what was sent, and final results derived once it has ended.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class check_results extends \core\task\scheduled_task {
    #[\Override]
    public function get_name() {
        return get_string('task_check_results', 'block_waypost');
    }

    #[\Override]
    public function execute() {
        global $DB;

        foreach ($DB->get_fieldset('block_waypost_course', 'courseid', ['active' => 1]) as $courseid) {
            course_results::queue($courseid);
        }
    }
}
