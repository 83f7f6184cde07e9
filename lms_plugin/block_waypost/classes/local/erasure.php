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
 * Deletes data here at once, and at the backend through the outbox, which keeps asking until it is done.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class erasure {
    /** @var string The backend's route. */
    public const LEARNER_PATH = '/v1/learners/erase';

    /** @var string The backend's route. */
    public const COURSE_PATH = '/v1/courses/delete';

    /**
     * Removes a user's data up to now.
     *
     * @param int $userid
     * @param int $courseid 0 for every course.
     */
    public static function user(int $userid, int $courseid = 0): void {
        global $DB;

        $transaction = $DB->start_delegated_transaction();
        self::locally(['userid' => $userid] + ($courseid ? ['courseid' => $courseid] : []));
        if (self::backend_in_use()) {
            $body = ['learner' => iri::agent($userid), 'until' => iri::time(time() + 1)];
            $body += $courseid ? ['course' => iri::course($courseid)] : [];
            outbox::queue_call('POST', self::LEARNER_PATH, $body, $courseid, $userid);
        }
        $transaction->allow_commit();
    }

    /**
     * Removes everyone's data from a course that goes on existing.
     *
     * @param int $courseid
     */
    public static function everyone(int $courseid): void {
        if (self::delete_at_backend($courseid)) {
            // Nothing from before now is sent again, though Moodle's log may still hold it.
            course::update($courseid, ['timereset' => time() + 1, 'senthash' => null]);
            catalogue_sync::mark_stale($courseid);
        }
    }

    /**
     * Removes a course.
     *
     * @param int $courseid
     */
    public static function course(int $courseid): void {
        global $DB;

        self::delete_at_backend($courseid);
        $DB->delete_records('block_waypost_course', ['courseid' => $courseid]);
    }

    /**
     * Whether a backend may hold anything of this site's.
     *
     * @return bool
     */
    public static function backend_in_use(): bool {
        global $DB;

        return config::is_configured() || $DB->record_exists_select('block_waypost_course', 'timestarted > 0');
    }

    /**
     * Removes a course's learners here, and queues its deletion if the backend may know it.
     *
     * @param int $courseid
     * @return bool Whether it may.
     */
    private static function delete_at_backend(int $courseid): bool {
        global $DB;

        $transaction = $DB->start_delegated_transaction();
        self::locally(['courseid' => $courseid]);
        // Even a course that never used the block may be known, through logstore_xapi or an imported log.
        if ($known = self::backend_in_use()) {
            outbox::queue_call('POST', self::COURSE_PATH, ['course' => iri::course($courseid)], $courseid);
        }
        $transaction->allow_commit();
        return $known;
    }

    /**
     * Deletes from the plugin's tables.
     *
     * @param array $conditions On courseid and userid.
     */
    private static function locally(array $conditions): void {
        global $DB;

        outbox::discard_collected($conditions);
        $DB->delete_records('block_waypost_result', $conditions);
        $DB->delete_records('block_waypost_learner', $conditions);
    }
}
