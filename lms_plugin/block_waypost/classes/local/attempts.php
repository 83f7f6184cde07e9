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
 * Quiz and H5P attempts: each with its own score, not the gradebook's, and the result of each question.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class attempts {
    /**
     * The IRIs from a quiz down to an attempt.
     *
     * @param \cm_info $cm
     * @param int $attemptid
     * @return string[]
     */
    public static function path(\cm_info $cm, int $attemptid): array {
        return [iri::module($cm), iri::page("/mod/quiz/attempt.php?attempt=$attemptid&cmid=$cm->id")];
    }

    /**
     * Queues a finished quiz attempt as it now stands, unless the backend has that already.
     *
     * @param scope $scope
     * @param int $attemptid
     * @param int|null $time When it counts as handed in, if an event tells.
     * @param bool $impersonated Whether it was handed in by someone logged in as the learner.
     */
    public static function quiz(scope $scope, int $attemptid, ?int $time = null, bool $impersonated = false): void {
        global $CFG, $DB;
        require_once($CFG->libdir . '/questionlib.php');

        $attempt = $DB->get_record('quiz_attempts', ['id' => $attemptid, 'preview' => 0]);
        if (!$attempt || !$attempt->timefinish || !$cm = $scope->instance('quiz', $attempt->quiz)) {
            return;
        }
        $ledger = new ledger($scope, $attempt->userid, "quiz:$attemptid");
        $time = $ledger->time() ?: $time ?? (int) $attempt->timefinish;
        $own = !$impersonated && !$ledger->is_ignored();
        if (($own || config::logstore_reports()) && $scope->covers($attempt->userid, $time)) {
            $ledger->replace(self::quiz_deeds($cm, $attempt), $time);
        }
        if (!$own) {
            $ledger->ignore();
        }
    }

    /**
     * When the learner last worked on a quiz attempt.
     *
     * At least a minute after its start, whose event can lag: an attempt that starts after it ends would look unfinished.
     *
     * @param int $attemptid
     * @return int 0 if that is not known.
     */
    public static function last_worked_on(int $attemptid): int {
        global $DB;

        $times = $DB->get_record_sql(
            'SELECT MAX(a.timestart) AS began, MAX(s.timecreated) AS latest
               FROM {quiz_attempts} a
               JOIN {question_attempts} q ON q.questionusageid = a.uniqueid
               JOIN {question_attempt_steps} s ON s.questionattemptid = q.id AND s.userid = a.userid
              WHERE a.id = ?',
            [$attemptid]
        );
        return $times->latest ? max($times->latest, $times->began + MINSECS) : 0;
    }

    /**
     * What stands for a quiz attempt.
     *
     * @param \cm_info $cm
     * @param \stdClass $attempt
     * @return array[]
     */
    private static function quiz_deeds(\cm_info $cm, \stdClass $attempt): array {
        // Since Moodle 5.0 an attempt is first "submitted", and "finished" once it has been marked.
        $marked = $attempt->state === 'finished';
        $usage = \question_engine::load_questions_usage_by_activity($attempt->uniqueid);
        $path = self::path($cm, $attempt->id);
        $deeds = [];
        $outof = 0;
        foreach ($marked ? $usage->get_attempt_iterator() : [] as $question) {
            $outof += $question->get_max_mark();
            $state = $question->get_state();
            // A question left blank counts as wrong, or a few right answers among many blanks would look like mastery.
            $blank = $state->is_gave_up() && $question->get_max_mark() > 0;
            if ($blank || $state->is_graded() || $state == \question_state::$needsgrading) {
                $score = statement::score($blank ? 0 : $question->get_fraction(), 0, 1);
                $deeds[] = statement::deed(
                    statement::ANSWERED,
                    [...$path, iri::page("/question/question.php?cmid=$cm->id&id={$question->get_question_id()}")],
                    $score ? $score + ['success' => $state->is_correct()] : [],
                    \core_text::substr($question->get_question(false)->name, 0, 255)
                );
            }
        }
        // Not the attempt's sumgrades, which a regrade updates only after its event.
        $result = statement::score($marked ? $usage->get_total_mark() : null, 0, $outof);
        $result['duration'] = 'PT' . max(0, $attempt->timefinish - $attempt->timestart) . 'S';
        return [...$deeds, statement::deed(statement::COMPLETED, $path, $result)];
    }

    /**
     * Queues an H5P attempt as it now stands, unless the backend has that already.
     *
     * @param scope $scope
     * @param int $attemptid
     */
    public static function h5p(scope $scope, int $attemptid): void {
        global $DB;

        $attempt = $DB->get_record('h5pactivity_attempts', ['id' => $attemptid]);
        if (!$attempt || !$cm = $scope->instance('h5pactivity', $attempt->h5pactivityid)) {
            return;
        }
        $deeds = [];
        $fields = 'id, subcontent, rawscore, maxscore, success';
        foreach ($DB->get_records('h5pactivity_attempts_results', ['attemptid' => $attemptid], 'id', $fields) as $row) {
            $result = statement::score($row->rawscore, 0, $row->maxscore);
            $path = [iri::module($cm)];
            if ($row->subcontent) {
                $path[] = iri::module($cm) . '&subContentId=' . rawurlencode($row->subcontent);
                $result += $row->success === null ? [] : ['success' => (bool) $row->success];
            }
            $deeds[end($path)] = statement::deed($row->subcontent ? statement::ANSWERED : statement::COMPLETED, $path, $result);
        }
        $ledger = new ledger($scope, $attempt->userid, "h5p:$attemptid");
        if (!$ledger->is_ignored()) {
            $ledger->replace(array_values($deeds), $attempt->timecreated);
        }
    }

    /**
     * Queues a course's attempts that the backend has not heard of, or that may have changed without an event.
     *
     * @param scope $scope
     * @param int $userid 0 for everyone.
     */
    public static function sweep(scope $scope, int $userid): void {
        global $DB;

        $kinds = ['quiz' => ['quiz', 'quiz_attempts', 'quiz'], 'h5p' => ['h5pactivity', 'h5pactivity_attempts', 'h5pactivityid']];
        foreach ($kinds as $kind => [$type, $table, $column]) {
            if (!get_fast_modinfo($scope->courseid, -1)->get_instances_of($type)) {
                continue;
            }
            $source = $DB->sql_concat("'$kind:'", 'a.id');
            $ids = $DB->get_fieldset_sql(
                "SELECT a.id
                   FROM {{$table}} a
                   JOIN {{$type}} m ON m.id = a.$column
              LEFT JOIN {block_waypost_result} r ON r.courseid = m.course AND r.userid = a.userid AND r.source = $source
                  WHERE m.course = ? AND (a.userid = ? OR 0 = ?)
                        AND (r.fingerprint IS NULL OR (r.ignored = 0 AND r.revision < 1000 * a.timemodified))
               ORDER BY a.id",
                [$scope->courseid, $userid, $userid]
            );
            foreach ($ids as $id) {
                $kind === 'quiz' ? self::quiz($scope, $id) : self::h5p($scope, $id);
            }
        }
    }
}
