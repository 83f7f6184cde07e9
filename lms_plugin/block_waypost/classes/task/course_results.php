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

use block_waypost\local\attempts;
use block_waypost\local\course;
use block_waypost\local\grades;
use block_waypost\local\scope;
use block_waypost\local\submissions;

/**
 * Queues the attempts, submissions, grades and final results of one course that the backend lacks.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class course_results extends \core\task\adhoc_task {
    /**
     * Has it done soon.
     *
     * @param int $courseid
     */
    public static function queue(int $courseid): void {
        $task = new self();
        $task->set_custom_data(['courseid' => $courseid]);
        \core\task\manager::queue_adhoc_task($task, true);
    }

    /**
     * Does it now.
     *
     * @param int $courseid
     * @param int $userid 0 for everyone, and then final results too.
     */
    public static function sweep(int $courseid, int $userid = 0): void {
        $scope = $userid ? new scope($courseid) : (new scope($courseid))->preload();
        attempts::sweep($scope, $userid);
        submissions::sweep($scope, $userid);
        grades::sweep($scope, $userid);
        if (!$userid) {
            grades::final_results($scope);
        }
    }

    #[\Override]
    public function get_name() {
        return get_string('task_course_results', 'block_waypost');
    }

    #[\Override]
    public function execute() {
        if (course::uses_waypost($courseid = $this->get_custom_data()->courseid)) {
            self::sweep($courseid);
        }
    }
}
