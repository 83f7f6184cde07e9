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

namespace block_waypost\student;

use cm_info;
use completion_info;
use core\log\sql_internal_table_reader;
use stdClass;

/**
 * What comes next in the course's own order. It stands in for the backend when that does not answer.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class course_order {
    /**
     * The first activities that the learner has neither opened nor completed.
     *
     * @param stdClass $course
     * @param int $userid
     * @param offer $offer
     * @param int $current The activity that they are on, or zero. Those after it come first.
     * @param int $limit
     * @return cm_info[]
     */
    public static function next(stdClass $course, int $userid, offer $offer, int $current, int $limit): array {
        global $CFG;
        require_once($CFG->libdir . '/completionlib.php');

        $ids = array_keys($offer->modules);
        $position = (int) array_search($current, $ids);
        $ids = [...array_slice($ids, $position), ...array_slice($ids, 0, $position)];

        $completion = new completion_info($course);
        $next = [];
        foreach (array_diff($ids, self::opened($course->id, $userid), [$current]) as $cmid) {
            $cm = $offer->modules[$cmid];
            $done = $completion->is_enabled($cm)
                && $completion->get_data($cm, true, $userid)->completionstate != COMPLETION_INCOMPLETE;
            if (!$done && $offer->is_open($cmid)) {
                $next[] = $cm;
            }
            if (count($next) === $limit) {
                break;
            }
        }
        return $next;
    }

    /**
     * The activities that the site's log has seen a learner in.
     *
     * @param int $courseid
     * @param int $userid
     * @return int[]
     */
    private static function opened(int $courseid, int $userid): array {
        global $DB;

        $readers = get_log_manager()->get_readers(sql_internal_table_reader::class);
        if (!$readers) {
            return [];
        }
        return $DB->get_fieldset_select(
            reset($readers)->get_internal_log_table_name(),
            'DISTINCT contextinstanceid',
            'userid = ? AND contextlevel = ? AND courseid = ? AND realuserid IS NULL',
            [$userid, CONTEXT_MODULE, $courseid],
        );
    }
}
