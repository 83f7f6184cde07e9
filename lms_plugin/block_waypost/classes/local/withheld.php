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

use mod_quiz\question\display_options;

/**
 * The results that a learner may not see at this moment.
 *
 * Hiding a grade fires no event, and "hidden until" and review windows change by the clock, so this is asked every time.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class withheld {
    /** @var string[] Modules that show a learner their result even when the gradebook is closed to students. */
    private const SHOW_OWN_RESULTS = ['assign', 'h5pactivity', 'quiz'];

    /**
     * The modules whose results are withheld altogether.
     *
     * @param int $courseid
     * @param int $userid
     * @return int[]
     */
    public static function cmids(int $courseid, int $userid): array {
        return array_map(iri::cmid(...), self::fields($courseid, $userid)['withheld']);
    }

    /**
     * The fields of a request that say what is withheld.
     *
     * @param int $courseid
     * @param int $userid
     * @return string[][] The IRIs under "withheld", and under "withheld_parts" those whose total alone may be seen.
     */
    public static function fields(int $courseid, int $userid): array {
        $modules = get_fast_modinfo($courseid, -1)->get_instances();
        $iris = fn($type, $ids) => array_map(iri::module(...), array_intersect_key($modules[$type] ?? [], array_flip($ids)));
        [$unmarked, $unreviewable] = self::quizzes($courseid, $userid);
        $withheld = [...$iris('assign', self::unreleased($courseid, $userid)), ...$iris('quiz', $unmarked)];
        foreach (self::hidden_grades($courseid, $userid) as [$type, $id]) {
            array_push($withheld, ...$iris($type, [$id]));
        }
        return ['withheld' => array_values(array_unique($withheld)), 'withheld_parts' => [...$iris('quiz', $unreviewable)]];
    }

    /**
     * Modules whose grade the gradebook hides.
     *
     * @param int $courseid
     * @param int $userid
     * @return array[] Pairs of module type and instance id.
     */
    private static function hidden_grades(int $courseid, int $userid): array {
        global $DB;

        $items = $DB->get_records_sql(
            "SELECT i.id, i.itemmodule, i.iteminstance, i.hidden AS itemhidden, g.hidden AS gradehidden
               FROM {grade_items} i
          LEFT JOIN {grade_grades} g ON g.itemid = i.id AND g.userid = ?
              WHERE i.courseid = ? AND i.itemtype = 'mod' AND i.outcomeid IS NULL",
            [$userid, $courseid]
        );
        $open = get_course($courseid)->showgrades
            && has_capability('moodle/grade:view', \context_course::instance($courseid), $userid);
        $hides = fn($hidden) => $hidden == 1 || $hidden > time();
        $items = array_filter($items, fn($item) => $hides($item->itemhidden) || $hides($item->gradehidden)
            || !($open || in_array($item->itemmodule, self::SHOW_OWN_RESULTS)));
        return array_map(fn($item) => [$item->itemmodule, $item->iteminstance], $items);
    }

    /**
     * Assignments whose marking workflow has not released the learner's mark.
     *
     * @param int $courseid
     * @param int $userid
     * @return int[] Instance ids.
     */
    private static function unreleased(int $courseid, int $userid): array {
        global $DB;

        return $DB->get_fieldset_sql(
            "SELECT a.id
               FROM {assign} a
          LEFT JOIN {assign_user_flags} f ON f.assignment = a.id AND f.userid = ?
              WHERE a.course = ? AND a.markingworkflow = 1 AND (f.workflowstate IS NULL OR f.workflowstate <> 'released')",
            [$userid, $courseid]
        );
    }

    /**
     * What the quizzes' review options hide of the learner's attempts.
     *
     * @param int $courseid
     * @param int $userid
     * @return int[][] The ids of quizzes that hide an attempt's marks, and of those that hide its questions.
     */
    private static function quizzes(int $courseid, int $userid): array {
        global $CFG, $DB;

        $attempts = $DB->get_records_sql(
            "SELECT a.id, a.quiz, a.state, a.timefinish
               FROM {quiz_attempts} a
               JOIN {quiz} q ON q.id = a.quiz
              WHERE q.course = ? AND a.userid = ? AND a.preview = 0 AND a.timefinish > 0",
            [$courseid, $userid]
        );
        if (!$attempts) {
            return [[], []];
        }
        require_once($CFG->dirroot . '/mod/quiz/locallib.php');
        $unmarked = $unreviewable = $quizzes = [];
        foreach ($attempts as $attempt) {
            // An override may close the quiz at another time for this learner.
            $quiz = $quizzes[$attempt->quiz] ??= self::effective_quiz($attempt->quiz, $userid);
            $options = display_options::make_from_quiz($quiz, quiz_attempt_state($quiz, $attempt));
            if ($options->marks < display_options::MARK_AND_MAX) {
                $unmarked[] = $quiz->id;
            } else if (!$options->attempt) {
                $unreviewable[] = $quiz->id;
            }
        }
        return [$unmarked, $unreviewable];
    }

    /**
     * A quiz's settings. Overrides are looked up only where the review options make the closing time matter.
     *
     * @param int $quizid
     * @param int $userid
     * @return \stdClass
     */
    private static function effective_quiz(int $quizid, int $userid): \stdClass {
        global $DB;

        $quiz = $DB->get_record('quiz', ['id' => $quizid], '*', MUST_EXIST);
        $always = display_options::IMMEDIATELY_AFTER | display_options::LATER_WHILE_OPEN | display_options::AFTER_CLOSE;
        $open = ($always & $quiz->reviewattempt & $quiz->reviewmarks & $quiz->reviewmaxmarks) === $always;
        return $open ? $quiz : quiz_update_effective_access($quiz, $userid);
    }
}
