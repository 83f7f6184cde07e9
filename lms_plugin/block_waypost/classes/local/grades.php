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

use stdClass;

/**
 * Grades and final results, from the gradebook. The backend holds each learner's current grade, not its history.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class grades {
    /** @var string[] Modules whose grade only sums up attempts that are sent one by one, unless it is overridden. */
    private const BY_ATTEMPT = ['quiz', 'h5pactivity'];

    /**
     * The grade items that judge work in a module.
     *
     * @param int $courseid
     * @param array $conditions
     * @return stdClass[]
     */
    public static function items(int $courseid, array $conditions = []): array {
        global $CFG, $DB;
        require_once($CFG->libdir . '/grade/constants.php');

        $conditions += ['courseid' => $courseid, 'itemtype' => 'mod', 'outcomeid' => null];
        // A workshop's second item marks how well the learner assessed others.
        return array_filter(
            $DB->get_records('grade_items', $conditions, 'itemnumber, id'),
            fn($item) => in_array($item->gradetype, [GRADE_TYPE_VALUE, GRADE_TYPE_SCALE])
                && !($item->itemmodule === 'workshop' && $item->itemnumber)
        );
    }

    /**
     * An item's grade to pass, from 0 to 1.
     *
     * @param stdClass|\grade_item $item
     * @return float|null Null if none is set, which Moodle stores as 0.
     */
    public static function pass_share(stdClass|\grade_item $item): ?float {
        $score = statement::score($item->gradepass, $item->grademin, $item->grademax);
        return $item->gradepass > 0 && $score ? $score['score']['scaled'] : null;
    }

    /**
     * Queues a grade if its value has changed.
     *
     * @param scope $scope
     * @param stdClass $item
     * @param int $userid
     * @param int $impersonated When someone logged in as the learner earned a grade here, if they did.
     */
    public static function changed(scope $scope, stdClass $item, int $userid, int $impersonated = 0): void {
        global $DB;

        if (!$cm = $scope->instance($item->itemmodule, $item->iteminstance)) {
            return;
        }
        $grade = $DB->get_record('grade_grades', ['itemid' => $item->id, 'userid' => $userid]) ?: null;
        $deeds = self::deeds($cm, $item, $grade);
        $ledger = new ledger($scope, $userid, "grade:$item->id");
        $time = min(time(), $grade->timemodified ?? $grade->timecreated ?? time());
        if ($deeds && $time <= $impersonated) {
            $ledger->ignore($deeds);
        } else if (!$ledger->holds($deeds)) {
            $ledger->replace($deeds, $deeds ? $ledger->usable_time($time, $deeds[0]) : 0);
        }
    }

    /**
     * Moves an assignment's grade to the time at which its marking was saved.
     *
     * logstore_xapi reports every save as a grade. Matching each one, and voiding the one before, leaves a single record.
     * A mark that is not released is not in the gradebook, so it is matched without a score and voided at once.
     *
     * @param scope $scope
     * @param stdClass $item
     * @param int $userid
     * @param int $time
     */
    public static function marked(scope $scope, stdClass $item, int $userid, int $time): void {
        global $DB;

        $cm = $scope->instance($item->itemmodule, $item->iteminstance);
        $grade = $DB->get_record('grade_grades', ['itemid' => $item->id, 'userid' => $userid]) ?: null;
        $deeds = self::deeds($cm, $item, $grade);
        $deed = $deeds[0] ?? statement::deed(statement::SCORED, [iri::module($cm)]);
        $ledger = new ledger($scope, $userid, "grade:$item->id");
        $ledger->replace([$deed], $ledger->usable_time($time, $deed));
        if (!$deeds) {
            $ledger->replace([], 0);
        }
    }

    /**
     * Queues whichever of a course's grades have changed without an event, or were given before Waypost was added.
     *
     * @param scope $scope
     * @param int $userid 0 for everyone.
     */
    public static function sweep(scope $scope, int $userid): void {
        global $DB;

        foreach (self::items($scope->courseid) as $item) {
            if (!$cm = $scope->instance($item->itemmodule, $item->iteminstance)) {
                continue;
            }
            $only = $userid ? ['userid' => $userid] : [];
            $fields = 'userid, finalgrade, overridden';
            $grades = $DB->get_records('grade_grades', ['itemid' => $item->id] + $only, '', $fields);
            $sent = ledger::fingerprints($scope->courseid, "grade:$item->id", $only);
            foreach (array_keys($grades + $sent) as $id) {
                $deeds = self::deeds($cm, $item, $grades[$id] ?? null);
                if (array_key_exists($id, $sent) ? $sent[$id] !== ledger::fingerprint($deeds) : $deeds) {
                    self::changed($scope, $item, $id);
                }
            }
        }
    }

    /**
     * Queues who passed and who failed, by the course total. Someone without a total has done neither.
     *
     * @param scope $scope
     * @param int|null $ended When the run ended. By default the course's end date, once that has passed.
     */
    public static function final_results(scope $scope, ?int $ended = null): void {
        global $CFG, $DB;
        require_once($CFG->libdir . '/gradelib.php');

        $enddate = (int) $DB->get_field('course', 'enddate', ['id' => $scope->courseid]);
        $ended = $enddate > $scope->runstart && $enddate <= time() ? $enddate : $ended;
        $totals = [];
        if ($ended) {
            if (grade_needs_regrade_final_grades($scope->courseid)) {
                grade_regrade_final_grades($scope->courseid);
            }
            $item = \grade_item::fetch_course_item($scope->courseid);
            $select = 'itemid = ? AND finalgrade IS NOT NULL';
            foreach ($DB->get_records_select('grade_grades', $select, [$item->id]) as $record) {
                $grade = new \grade_grade($record, false);
                $grade->grade_item = $item;
                // A learner's maximum can differ from the item's, when Moodle leaves empty grades out.
                $totals[$grade->userid] = statement::score($grade->finalgrade, $grade->get_grade_min(), $grade->get_grade_max());
            }
            $mark = self::pass_share($item) ?? course::pass_mark($scope->courseid) / 100;
        }
        $sent = ledger::fingerprints($scope->courseid, 'final');
        foreach (array_keys($totals + $sent) as $userid) {
            $deeds = [];
            if ($result = $totals[$userid] ?? []) {
                $result['success'] = $result['score']['scaled'] >= $mark - 1e-7;
                $deeds[] = statement::deed($result['success'] ? statement::PASSED : statement::FAILED, [], $result);
            }
            if (($sent[$userid] ?? null) !== ledger::fingerprint($deeds)) {
                $ledger = new ledger($scope, $userid, 'final');
                $ledger->replace($deeds, $deeds ? $ledger->usable_time($ended, $deeds[0]) : 0);
            }
        }
    }

    /**
     * What stands for a grade.
     *
     * @param \cm_info $cm
     * @param stdClass $item
     * @param stdClass|null $grade
     * @return array[] One deed, or none.
     */
    private static function deeds(\cm_info $cm, stdClass $item, ?stdClass $grade): array {
        $counts = $grade && ($grade->overridden || !in_array($item->itemmodule, self::BY_ATTEMPT));
        $score = $counts ? statement::score($grade->finalgrade, $item->grademin, $item->grademax) : [];
        return $score ? [statement::deed(statement::SCORED, [iri::module($cm)], $score)] : [];
    }
}
