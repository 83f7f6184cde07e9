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

use cm_info;

/**
 * Who is in a course, from when until when, and their own deadlines. Students who may not be profiled are left out.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class members {
    /** @var array By module type, the overrides table, its column for the instance and its column for the deadline. */
    private const OVERRIDES = [
        'assign' => ['assign_overrides', 'assignid', 'duedate'],
        'lesson' => ['lesson_overrides', 'lessonid', 'deadline'],
        'quiz' => ['quiz_overrides', 'quiz', 'timeclose'],
    ];

    /**
     * The catalogue's members. It also notes whom the backend is about to be told of.
     *
     * @param int $courseid
     * @param cm_info[] $dated The modules that have a deadline.
     * @return array[]
     */
    public static function build(int $courseid, array $dated): array {
        $students = course::learner_ids($courseid, false);
        $stays = self::stays($courseid);
        $learners = array_intersect(consent::filter($students), array_keys($stays));
        $staff = array_diff(array_keys($stays), $students);
        $groups = self::groups($courseid);
        $deadlines = self::deadlines($courseid, $dated, $learners, $groups);

        $members = [];
        foreach ($learners as $userid) {
            [$from, $until] = $stays[$userid];
            $members[] = array_filter([
                'learner' => iri::agent($userid),
                'role' => 'student',
                'groups' => array_map('strval', $groups[$userid] ?? []),
                'from' => iri::time($from),
                'until' => $until === PHP_INT_MAX ? null : iri::time($until),
                'due' => $deadlines[$userid] ?? [],
            ]);
        }
        foreach ($staff as $userid) {
            $members[] = ['learner' => iri::agent($userid), 'role' => 'staff'];
        }

        outbox::note_learners($courseid, [...$learners, ...$staff]);
        return $members;
    }

    /**
     * Each enrolled user's first and last moment in the course, over all their enrolments.
     *
     * @param int $courseid
     * @return int[][] By user id. An open end is PHP_INT_MAX.
     */
    private static function stays(int $courseid): array {
        global $DB;

        $rows = $DB->get_recordset_sql(
            "SELECT ue.userid, ue.status, ue.timestart, ue.timeend, ue.timecreated, ue.timemodified,
                    e.status AS methodstatus, e.timemodified AS methodmodified, u.suspended, u.timemodified AS usermodified
               FROM {user_enrolments} ue
               JOIN {enrol} e ON e.id = ue.enrolid
               JOIN {user} u ON u.id = ue.userid AND u.deleted = 0
              WHERE e.courseid = ?
           ORDER BY ue.userid",
            [$courseid]
        );
        $stays = [];
        foreach ($rows as $row) {
            // Moodle does not keep the time of a suspension. The last change is the nearest thing.
            $until = (int) min(
                $row->timeend ?: PHP_INT_MAX,
                $row->status == ENROL_USER_ACTIVE ? PHP_INT_MAX : $row->timemodified,
                $row->methodstatus == ENROL_INSTANCE_ENABLED ? PHP_INT_MAX : $row->methodmodified,
                $row->suspended ? $row->usermodified : PHP_INT_MAX,
            );
            [$first, $last] = $stays[$row->userid] ?? [PHP_INT_MAX, 0];
            $stays[$row->userid] = [min($first, (int) ($row->timestart ?: $row->timecreated)), max($last, $until)];
        }
        $rows->close();
        return $stays;
    }

    /**
     * Each user's groups.
     *
     * @param int $courseid
     * @return int[][] By user id.
     */
    private static function groups(int $courseid): array {
        global $DB;

        $sql = 'SELECT m.id, m.userid, m.groupid
                  FROM {groups_members} m
                  JOIN {groups} g ON g.id = m.groupid
                 WHERE g.courseid = ?
              ORDER BY m.groupid';
        $groups = [];
        foreach ($DB->get_records_sql($sql, [$courseid]) as $row) {
            $groups[$row->userid][] = (int) $row->groupid;
        }
        return $groups;
    }

    /**
     * The deadlines that differ from the class's: overrides, extensions, and none for work meant for other groups.
     *
     * @param int $courseid
     * @param cm_info[] $dated
     * @param int[] $learners
     * @param int[][] $groups
     * @return array[] By user id, then by IRI: a date or null.
     */
    private static function deadlines(int $courseid, array $dated, array $learners, array $groups): array {
        $ingroup = [];
        foreach ($groups as $userid => $groupids) {
            foreach ($groupids as $groupid) {
                $ingroup[$groupid][] = $userid;
            }
        }
        $deadlines = [];
        foreach (get_fast_modinfo($courseid, -1)->get_cms() as $cm) {
            if (!$cm->visible || !(isset($dated[$cm->id]) || isset(self::OVERRIDES[$cm->modname]))) {
                continue;
            }
            $own = [];
            foreach (self::overrides($cm) as $override) {
                foreach ($override->userid ? [$override->userid] : $ingroup[$override->groupid] ?? [] as $userid) {
                    $own[$userid] = $override->due ? iri::time($override->due) : null;
                }
            }
            if (isset($dated[$cm->id]) && ($cm->availability || $cm->get_section_info()->availability)) {
                $own = array_fill_keys(self::kept_out($cm, $learners), null) + $own;
            }
            foreach ($own as $userid => $due) {
                $deadlines[$userid][iri::module($cm)] = $due;
            }
        }
        return $deadlines;
    }

    /**
     * Those whom a module's lasting restrictions, such as to a group, keep out.
     *
     * @param cm_info $cm
     * @param int[] $learners
     * @return int[]
     */
    private static function kept_out(cm_info $cm, array $learners): array {
        global $DB;

        // Not filter_user_list(), which finds a group empty if its members are hidden from the current user.
        [$sql, $params] = (new \core_availability\info_module($cm))->get_user_list_sql(false);
        return $sql ? array_diff($learners, $DB->get_fieldset_sql($sql, $params)) : [];
    }

    /**
     * A module's overrides of its deadline, the weakest first.
     *
     * @param cm_info $cm
     * @return \stdClass[] Each with userid or groupid, and due (0 for no deadline).
     */
    private static function overrides(cm_info $cm): array {
        global $DB;

        if (!isset(self::OVERRIDES[$cm->modname])) {
            return [];
        }
        [$table, $instance, $due] = self::OVERRIDES[$cm->modname];
        // Among a user's groups, an assignment takes the first in its list, and the others take the most lenient.
        $groupsby = $cm->modname === 'assign' ? 'sortorder DESC' : "CASE WHEN $due = 0 THEN 1 ELSE 0 END, $due";
        $overrides = $DB->get_records_select(
            $table,
            "$instance = ? AND $due IS NOT NULL",
            [$cm->instance],
            "CASE WHEN userid IS NULL THEN 0 ELSE 1 END, $groupsby",
            "id, userid, groupid, $due AS due"
        );
        $extensions = $cm->modname !== 'assign' ? [] : $DB->get_records_select(
            'assign_user_flags',
            'assignment = ? AND extensionduedate > 0',
            [$cm->instance],
            'id',
            'id, userid, extensionduedate AS due'
        );
        return [...$overrides, ...$extensions];
    }
}
