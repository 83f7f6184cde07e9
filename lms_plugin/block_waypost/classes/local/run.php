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
 * A course has runs. A reset that removes learners' work closes one, and the backend learns from it for the next.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class run {
    /** @var string[] The reset options that remove learners' work. */
    private const REMOVE_WORK = [
        'reset_gradebook_grades', 'reset_gradebook_items', 'reset_completion', 'reset_quiz_attempts',
        'reset_assign_submissions', 'reset_workshop_submissions', 'reset_h5pactivity', 'reset_lesson', 'reset_scorm',
    ];

    /**
     * Whether a reset removes learners or their work, rather than dates, notes or groups alone.
     *
     * @param \core\event\base $event The start of the reset.
     * @return bool
     */
    public static function is_closed_by(\core\event\base $event): bool {
        $options = array_filter((array) $event->other['reset_options']);
        [$learnerroles] = get_roles_with_cap_in_context(\context_course::instance($event->courseid), 'block/waypost:learn');
        return array_intersect(self::REMOVE_WORK, array_keys($options))
            || array_intersect((array) ($options['unenrol_users'] ?? []), $learnerroles);
    }

    /**
     * Queues the run's members and results, which are about to be deleted, and closes it.
     *
     * @param int $courseid
     */
    public static function close_with_results(int $courseid): void {
        if (course::uses_waypost($courseid)) {
            course::start($courseid);
            $scope = (new scope($courseid))->preload();
            attempts::sweep($scope, 0);
            submissions::sweep($scope, 0);
            grades::sweep($scope, 0);
            grades::final_results($scope, time());
            outbox::queue_call('PUT', catalogue_sync::PATH, catalogue::build($courseid), $courseid);
        }
        self::close($courseid);
    }

    /**
     * Closes the run. If the course has stopped using Waypost, the backend hears of it only when it starts again.
     *
     * @param int $courseid
     */
    public static function close(int $courseid): void {
        global $DB;

        if (!$DB->record_exists_select('block_waypost_course', 'courseid = ? AND timestarted > 0', [$courseid])) {
            return;
        }
        // Times are whole seconds, and all that has been recorded belongs to the run that ends.
        $latest = $DB->get_field('block_waypost_result', 'MAX(timeresult)', ['courseid' => $courseid]);
        $at = max(time(), (int) $latest) + 1;
        if (course::uses_waypost($courseid)) {
            self::queue_reset($courseid, $at);
        } else {
            course::update($courseid, ['active' => 0]);
        }
        // Forgotten first, so that deleting the grades and attempts takes nothing back.
        $DB->delete_records('block_waypost_result', ['courseid' => $courseid]);
        course::update($courseid, ['timereset' => $at, 'senthash' => null]);
        catalogue_sync::mark_stale($courseid);
    }

    /**
     * Queues a reset that the backend may have missed, as a course starts again. One that it knows of changes nothing.
     *
     * @param int $courseid
     */
    public static function catch_up(int $courseid): void {
        $state = course::state($courseid);
        if ($state->timestarted && $state->timereset > $state->timestarted) {
            self::queue_reset($courseid, $state->timereset);
        }
    }

    /**
     * Queues the end of a run.
     *
     * @param int $courseid
     * @param int $at
     */
    private static function queue_reset(int $courseid, int $at): void {
        outbox::queue_call('POST', '/v1/courses/reset', ['course' => iri::course($courseid), 'at' => iri::time($at)], $courseid);
    }
}
