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
 * What the backend has yet to acknowledge: xAPI statements, in any order, and other calls, in the order made.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class outbox {
    /**
     * Queues statements.
     *
     * @param int $courseid
     * @param array[] $statements
     */
    public static function queue_statements(int $courseid, array $statements): void {
        global $DB;

        $rows = array_map(fn($statement) => [
            'courseid' => $courseid,
            'userid' => iri::userid($statement['actor']),
            'body' => client::encode($statement),
            'timecreated' => time(),
        ], $statements);
        self::note_learners($courseid, array_column($rows, 'userid'));
        $DB->insert_records('block_waypost_outbox', $rows);
    }

    /**
     * Notes whom the backend is about to be told of, so that a privacy request finds the course after they have left it.
     *
     * @param int $courseid
     * @param int[] $userids
     */
    public static function note_learners(int $courseid, array $userids): void {
        global $DB;

        foreach (array_chunk(array_unique($userids), 5000) as $chunk) {
            [$in, $params] = $DB->get_in_or_equal($chunk);
            $select = "courseid = ? AND userid $in";
            $known = $DB->get_fieldset_select('block_waypost_learner', 'userid', $select, [$courseid, ...$params]);
            $rows = array_map(fn($userid) => ['courseid' => $courseid, 'userid' => $userid], array_diff($chunk, $known));
            $DB->insert_records('block_waypost_learner', $rows);
        }
    }

    /**
     * Queues a call, which may be delivered more than once.
     *
     * @param string $method
     * @param string $path
     * @param array $body
     * @param int $courseid The course that it concerns, if one.
     * @param int $userid The user whom it concerns, if one.
     */
    public static function queue_call(string $method, string $path, array $body, int $courseid = 0, int $userid = 0): void {
        global $DB;

        $DB->insert_record('block_waypost_outbox', [
            'courseid' => $courseid,
            'userid' => $userid,
            'iscall' => 1,
            'method' => $method,
            'path' => $path,
            'body' => client::encode($body),
            'timecreated' => time(),
        ], false);
    }

    /**
     * Some waiting statements. Those of a course that has just started wait for its catalogue, since the backend
     * drops what the consent policy in the previous one forbids.
     *
     * @param array $conditions On courseid and userid.
     * @param int $limit
     * @param string $sort
     * @return string[] JSON, by row id.
     */
    public static function statements(array $conditions, int $limit, string $sort = 'id'): array {
        global $DB;

        $conditions += ['iscall' => 0];
        $starting = 'SELECT s.courseid FROM {block_waypost_course} s WHERE s.active = 1 AND s.sentrevision = 0';
        $select = self::select($conditions) . " AND courseid NOT IN ($starting)";
        return $DB->get_records_select_menu('block_waypost_outbox', $select, $conditions, $sort, 'id, body', 0, $limit);
    }

    /**
     * Removes what the backend has stored.
     *
     * @param int[] $ids
     */
    public static function acknowledge(array $ids): void {
        global $DB;

        if ($ids) {
            $DB->delete_records_list('block_waypost_outbox', 'id', $ids);
        }
    }

    /**
     * Drops what was collected and not yet sent. Choices about consent and requests to erase must still arrive.
     *
     * @param array $conditions On courseid and userid.
     */
    public static function discard_collected(array $conditions): void {
        global $DB;

        $select = self::select($conditions);
        $DB->delete_records_select(
            'block_waypost_outbox',
            "$select AND (iscall = 0 OR path NOT IN (:consent, :erase, :delete))",
            $conditions + ['consent' => consent::PATH, 'erase' => erasure::LEARNER_PATH, 'delete' => erasure::COURSE_PATH]
        );
    }

    /**
     * Conditions as SQL, with a parameter named after each field.
     *
     * @param array $conditions
     * @return string
     */
    private static function select(array $conditions): string {
        return implode(' AND ', array_map(fn($field) => "$field = :$field", array_keys($conditions)));
    }
}
