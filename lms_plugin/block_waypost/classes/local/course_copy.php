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
 * Which course a copy was made from, and which module from which, so that it starts from what the original learned.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class course_copy {
    /**
     * Notes the original, unless the course has one or took only a lesser part of its modules from it.
     *
     * @param int $courseid
     * @param int $originalid
     * @param int[] $originals By module id, the module that it copies.
     */
    public static function remember(int $courseid, int $originalid, array $originals): void {
        global $DB;

        if (
            $originals
            && $courseid !== $originalid
            && 2 * count($originals) >= $DB->count_records('course_modules', ['course' => $courseid, 'deletioninprogress' => 0])
            && !course::state($courseid)->originalid
        ) {
            course::update($courseid, ['originalid' => $originalid, 'originalcmids' => json_encode($originals)]);
            catalogue_sync::mark_stale($courseid);
            self::inherit_pass_mark($courseid, $DB->get_field('block_waypost_course', 'passmark', ['courseid' => $originalid]));
        }
    }

    /**
     * Gives a course the pass mark of its backup or original, unless its teacher has set one.
     *
     * @param int $courseid
     * @param mixed $percent
     */
    public static function inherit_pass_mark(int $courseid, mixed $percent): void {
        if (is_numeric($percent) && $percent >= 0 && $percent <= 100 && course::state($courseid)->passmark === null) {
            course::set_pass_mark($courseid, $percent);
        }
    }

    /**
     * Matches modules once the restore's own mapping is gone. This serves courses that use Waypost through the
     * administrator's setting, whose backups hold no block. A copy keeps its original's time of creation.
     *
     * @param int $courseid
     * @param int $originalid
     */
    public static function match(int $courseid, int $originalid): void {
        global $DB;

        if (!$DB->record_exists('course', ['id' => $originalid])) {
            return;
        }
        $unmatched = [];
        foreach (get_fast_modinfo($originalid, -1)->get_cms() as $cm) {
            $unmatched["$cm->modname $cm->added $cm->name"][] = (int) $cm->id;
        }
        $originals = [];
        foreach (get_fast_modinfo($courseid, -1)->get_cms() as $cm) {
            if (!empty($unmatched[$key = "$cm->modname $cm->added $cm->name"])) {
                $originals[$cm->id] = array_shift($unmatched[$key]);
            }
        }
        self::remember($courseid, $originalid, $originals);
    }

    /**
     * Forgets the original of a course that has been emptied.
     *
     * @param int $courseid
     */
    public static function forget(int $courseid): void {
        global $DB;

        $DB->execute('UPDATE {block_waypost_course} SET originalid = NULL, originalcmids = NULL WHERE courseid = ?', [$courseid]);
    }
}
