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

use block_waypost\task\backfill;
use context_course;

/**
 * Which courses use Waypost, and who learns in them.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class course {
    /** @var float Per cent, where no grade to pass is set. */
    public const DEFAULT_PASS_MARK = 50.0;

    /**
     * Whether data may leave this course.
     *
     * @param int $courseid
     * @return bool
     */
    public static function uses_waypost(int $courseid): bool {
        global $DB;

        if ($courseid <= 0 || !config::is_configured()) {
            return false;
        }
        [$using, $params] = self::using_sql();
        return $DB->record_exists_sql("$using AND c.id = :courseid", $params + ['courseid' => $courseid]);
    }

    /**
     * Starts the courses that have begun to use Waypost, and stops those that have ceased to.
     */
    public static function review(): void {
        global $DB;

        if (!config::is_configured()) {
            // Nothing is being recorded, so each course will need its past again.
            $DB->set_field('block_waypost_course', 'active', 0, ['active' => 1]);
            return;
        }
        $using = $DB->get_fieldset_sql(...self::using_sql());
        $active = $DB->get_fieldset('block_waypost_course', 'courseid', ['active' => 1]);
        $waiting = $DB->get_fieldset_select('block_waypost_outbox', 'DISTINCT courseid', 'courseid > 0');
        foreach (array_diff($using, $active) as $courseid) {
            self::start($courseid);
        }
        foreach (array_diff($active, $using) as $courseid) {
            self::update($courseid, ['active' => 0]);
        }
        foreach (array_diff($waiting, $using) as $courseid) {
            outbox::discard_collected(['courseid' => $courseid]);
        }
    }

    /**
     * Queues the past of a course that has just begun to use Waypost. For any other course, does nothing.
     *
     * @param int $courseid
     */
    public static function start(int $courseid): void {
        if (!self::uses_waypost($courseid) || self::state($courseid)->active) {
            return;
        }
        run::catch_up($courseid);
        ledger::mark_unsent($courseid);
        backfill::queue($courseid);
        self::update($courseid, ['active' => 1, 'timestarted' => time(), 'sentrevision' => 0, 'senthash' => null]);
    }

    /**
     * Whether the user is an actively enrolled student, whatever they have said about consent.
     *
     * @param int $courseid
     * @param int $userid
     * @return bool
     */
    public static function is_learner(int $courseid, int $userid): bool {
        return self::is_student($courseid, $userid, true);
    }

    /**
     * Whether the user is enrolled as a student. An administrator's powers and a switched role do not count.
     *
     * @param int $courseid
     * @param int $userid
     * @param bool $onlyactive False to include an enrolment that has ended or is suspended.
     * @return bool
     */
    public static function is_student(int $courseid, int $userid, bool $onlyactive): bool {
        global $USER;

        $context = context_course::instance($courseid);
        return $userid > 0
            && !($userid == $USER->id && is_role_switched($courseid))
            && has_capability('block/waypost:learn', $context, $userid, false)
            && is_enrolled($context, $userid, '', $onlyactive);
    }

    /**
     * The students.
     *
     * @param int $courseid
     * @param bool $onlyactive False to include enrolments that have ended or are suspended.
     * @return int[]
     */
    public static function learner_ids(int $courseid, bool $onlyactive = true): array {
        global $DB;

        $join = get_enrolled_with_capabilities_join(context_course::instance($courseid), '', 'block/waypost:learn', 0, $onlyactive);
        $suspended = $onlyactive ? 'AND u.suspended = 0' : '';
        $sql = "SELECT DISTINCT u.id FROM {user} u $join->joins WHERE $join->wheres $suspended ORDER BY u.id";
        return array_map('intval', $DB->get_fieldset_sql($sql, $join->params));
    }

    /**
     * The mark that passes wherever no grade to pass is set.
     *
     * @param int $courseid
     * @return float Per cent.
     */
    public static function pass_mark(int $courseid): float {
        global $DB;

        $mark = $DB->get_field('block_waypost_course', 'passmark', ['courseid' => $courseid]);
        return is_numeric($mark) ? (float) $mark : self::DEFAULT_PASS_MARK;
    }

    /**
     * Changes that mark. Advice follows on the next request, and final results that night.
     *
     * @param int $courseid
     * @param float $percent
     */
    public static function set_pass_mark(int $courseid, float $percent): void {
        if (!($percent >= 0 && $percent <= 100)) {
            throw new \moodle_exception('error_passmark', 'block_waypost');
        }
        self::update($courseid, ['passmark' => $percent]);
        catalogue_sync::mark_stale($courseid);
    }

    /**
     * The course's row in block_waypost_course, which is made on first use.
     *
     * @param int $courseid
     * @return \stdClass
     */
    public static function state(int $courseid): \stdClass {
        global $DB;

        if ($state = $DB->get_record('block_waypost_course', ['courseid' => $courseid])) {
            return $state;
        }
        try {
            $DB->insert_record('block_waypost_course', ['courseid' => $courseid]);
        } catch (\dml_write_exception $e) {
            // Another request may have made it first.
            if (!$DB->record_exists('block_waypost_course', ['courseid' => $courseid])) {
                throw $e;
            }
        }
        return $DB->get_record('block_waypost_course', ['courseid' => $courseid], '*', MUST_EXIST);
    }

    /**
     * Changes some fields of that row.
     *
     * @param int $courseid
     * @param array $fields
     */
    public static function update(int $courseid, array $fields): void {
        global $DB;

        $DB->update_record('block_waypost_course', ['id' => self::state($courseid)->id] + $fields);
    }

    /**
     * A query for the ids of the courses that have the block, or that the administrator has chosen.
     *
     * @return array The SQL, which ends in a WHERE clause on {course} c, and its named parameters.
     */
    private static function using_sql(): array {
        $ways = ["EXISTS (SELECT 1
                            FROM {context} x
                            JOIN {block_instances} b ON b.parentcontextid = x.id AND b.blockname = 'waypost'
                           WHERE x.contextlevel = :level AND x.instanceid = c.id)"];
        $params = ['level' => CONTEXT_COURSE];
        foreach (config::chosen_courses() as $index => $choice) {
            $ways[] = "cc.id = :id$index OR cc.path LIKE :path$index";
            $params["id$index"] = (int) $choice;
            $params["path$index"] = $choice === config::ALL_COURSES ? '%' : '%/' . (int) $choice . '/%';
        }
        // The site's front page has no category, and so drops out.
        $sql = "SELECT c.id
                  FROM {course} c
                  JOIN {course_categories} cc ON cc.id = c.category
                 WHERE EXISTS (SELECT 1 FROM {block} WHERE name = 'waypost' AND visible = 1)
                       AND (" . implode(' OR ', $ways) . ')';
        return [$sql, $params];
    }
}
