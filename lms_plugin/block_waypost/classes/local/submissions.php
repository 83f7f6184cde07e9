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
 * Work handed in to assignments and workshops that no event tells of.
 *
 * The log may have been purged or left out of a backup, and it is anonymous under blind marking. The ledger notes whose
 * work has been sent, so that Moodle's tables add only the rest.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class submissions {
    /** @var string[] By module type, the query for who handed in, when, and whether it may have been a team mate's doing. */
    private const HANDED_IN = [
        'assign' => "SELECT COALESCE(g.userid, s.userid) AS userid, s.timemodified AS handedin, a.teamsubmission AS team
                       FROM {assign_submission} s
                       JOIN {assign} a ON a.id = s.assignment
                  LEFT JOIN {groups_members} g ON s.userid = 0 AND g.groupid = s.groupid
                      WHERE a.id = ? AND s.status = 'submitted'",
        'workshop' => 'SELECT authorid AS userid, timecreated AS handedin, 0 AS team
                         FROM {workshop_submissions}
                        WHERE workshopid = ? AND example = 0',
    ];

    /**
     * Notes that an event has told of a learner's work.
     *
     * @param scope $scope
     * @param \cm_info $cm
     * @param int $userid
     * @param int $time
     * @param bool $impersonated Whether it was handed in by someone logged in as the learner, or as a team mate.
     */
    public static function note(scope $scope, \cm_info $cm, int $userid, int $time, bool $impersonated = false): void {
        if (isset(self::HANDED_IN[$cm->modname]) && $scope->covers($userid, $time)) {
            $ledger = new ledger($scope, $userid, "submission:$cm->id");
            $impersonated ? $ledger->ignore() : $ledger->mark_sent($time);
        }
    }

    /**
     * Queues a course's submissions that the backend has not heard of.
     *
     * @param scope $scope
     * @param int $userid 0 for everyone.
     */
    public static function sweep(scope $scope, int $userid): void {
        foreach (array_keys(self::HANDED_IN) as $type) {
            foreach (get_fast_modinfo($scope->courseid, -1)->get_instances_of($type) as $cm) {
                if ($scope->module($cm->id)) {
                    self::sweep_module($scope, $cm, $userid);
                }
            }
        }
    }

    /**
     * The same, for one module.
     *
     * @param scope $scope
     * @param \cm_info $cm
     * @param int $userid 0 for everyone.
     */
    private static function sweep_module(scope $scope, \cm_info $cm, int $userid): void {
        global $DB;

        $rows = $DB->get_records_sql(
            'SELECT w.userid, MAX(w.handedin) AS handedin, MAX(w.team) AS team
               FROM (' . self::HANDED_IN[$cm->modname] . ') w
              WHERE w.userid > 0 AND w.handedin > 0 AND (w.userid = ? OR 0 = ?)
           GROUP BY w.userid',
            [$cm->instance, $userid, $userid]
        );
        $sent = ledger::fingerprints($scope->courseid, "submission:$cm->id", $userid ? ['userid' => $userid] : []);
        $transaction = $DB->start_delegated_transaction();
        $statements = [];
        foreach (array_diff_key($rows, array_filter($sent)) as $id => $row) {
            if ($scope->covers($id, $row->handedin)) {
                // The tables do not say who of a team was present. With no revision, this never displaces a real grade.
                $deed = statement::deed($row->team ? statement::SCORED : statement::SUBMITTED, [iri::module($cm)]);
                $statements[] = statement::make($scope->courseid, $id, $row->handedin, $deed);
                self::note($scope, $cm, $id, $row->handedin);
            }
        }
        outbox::queue_statements($scope->courseid, $statements);
        $transaction->allow_commit();
    }
}
