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

namespace block_waypost;

use block_waypost\local\catalogue_sync;
use block_waypost\local\course;
use block_waypost\local\course_copy;
use block_waypost\local\erasure;
use block_waypost\local\recorder;
use block_waypost\local\run;
use core\event;

/**
 * Observers run inside the user's request, so they only write to the database.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class observer {
    /**
     * Records something that a learner did, or a result that they were given.
     *
     * @param event\base $event
     */
    public static function learning(event\base $event): void {
        if (course::uses_waypost((int) $event->courseid)) {
            (new recorder($event->courseid))->record([$event]);
        }
    }

    /**
     * Notes that the catalogue may have changed.
     *
     * @param event\base $event
     */
    public static function course_edited(event\base $event): void {
        if ($event->courseid) {
            catalogue_sync::mark_stale($event->courseid);
        }
    }

    /**
     * An account may have been suspended, or restored.
     *
     * @param event\user_updated $event
     */
    public static function user_updated(event\user_updated $event): void {
        catalogue_sync::mark_stale_for_user($event->objectid);
    }

    /**
     * Removes the user from the backend too.
     *
     * @param event\user_deleted $event
     */
    public static function user_deleted(event\user_deleted $event): void {
        erasure::user($event->objectid);
    }

    /**
     * Closes the run while its members and grades are still there.
     *
     * @param event\course_reset_started $event
     */
    public static function course_reset_started(event\course_reset_started $event): void {
        if (run::is_closed_by($event)) {
            run::close_with_results($event->courseid);
        }
    }

    /**
     * A restore is about to replace everything in the course, or the course is being deleted.
     *
     * @param event\course_content_deleted $event
     */
    public static function course_content_deleted(event\course_content_deleted $event): void {
        run::close($event->courseid);
        course_copy::forget($event->courseid);
    }

    /**
     * Removes the course from the backend too.
     *
     * @param event\course_deleted $event
     */
    public static function course_deleted(event\course_deleted $event): void {
        erasure::course($event->courseid);
    }

    /**
     * Finds the original of a copy that was made without the block.
     *
     * @param event\course_restored $event
     */
    public static function course_restored(event\course_restored $event): void {
        if (isset($event->other['originalcourseid'])) {
            course_copy::match($event->courseid, $event->other['originalcourseid']);
        }
        catalogue_sync::mark_stale($event->courseid);
    }
}
