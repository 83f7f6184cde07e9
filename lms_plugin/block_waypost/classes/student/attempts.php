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

namespace block_waypost\student;

use cm_info;
use mod_quiz\quiz_attempt;
use mod_quiz\quiz_settings;
use stdClass;

/**
 * Whether Moodle would let a learner have a go at an activity now, with their overrides and extensions.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class attempts {
    /** @var string They may start it, or have another go. */
    public const OPEN = 'open';

    /** @var string They are in the middle of a quiz attempt. */
    public const UNDER_WAY = 'underway';

    /** @var string They have had a go, and may not have another now. */
    public const SPENT = 'spent';

    /** @var string They have not had a go and may not now: it has closed, or is yet to open. */
    public const SHUT = 'shut';

    /** @var stdClass[][]|null The learner's attempts in this course, oldest first, by quiz. */
    private ?array $quizattempts = null;

    /**
     * Constructor.
     *
     * @param int $courseid
     * @param int $userid
     */
    public function __construct(
        /** @var int The course. */
        private readonly int $courseid,
        /** @var int The learner. */
        private readonly int $userid,
    ) {
    }

    /**
     * Where the learner stands with an activity.
     *
     * @param cm_info $cm
     * @return string One of this class's constants.
     */
    public function state(cm_info $cm): string {
        return match ($cm->modname) {
            'quiz' => $this->quiz($cm),
            'assign' => $this->assign($cm),
            'lesson' => $this->lesson($cm),
            'scorm' => $this->scorm($cm),
            default => self::of(self::within_dates($cm), false),
        };
    }

    /**
     * A quiz. Rules on where it is taken (network, password, browser) are left to the quiz's own page.
     *
     * @param cm_info $cm
     * @return string
     */
    private function quiz(cm_info $cm): string {
        global $CFG, $DB;
        require_once($CFG->dirroot . '/mod/quiz/locallib.php');

        $attempts = $this->quiz_attempts()[$cm->instance] ?? [];
        $last = end($attempts);
        if ($last && in_array($last->state, [quiz_attempt::IN_PROGRESS, quiz_attempt::OVERDUE])) {
            return self::UNDER_WAY;
        }
        $quiz = quiz_update_effective_access($DB->get_record('quiz', ['id' => $cm->instance], '*', MUST_EXIST), $this->userid);
        $allowed = self::between($quiz->timeopen, $quiz->timeclose)
            && has_capability('mod/quiz:attempt', $cm->context, $this->userid);
        if (!$last) {
            return self::of($allowed && $DB->record_exists('quiz_slots', ['quizid' => $quiz->id]), false);
        }
        $rules = quiz_settings::create_for_cmid($cm->id, $this->userid)->get_access_manager(time());
        return self::of($allowed && !$rules->prevent_new_attempt(count($attempts), $last), true);
    }

    /**
     * All of the learner's quiz attempts in the course, read once.
     *
     * @return stdClass[][] Oldest first, by quiz.
     */
    private function quiz_attempts(): array {
        global $DB;

        if ($this->quizattempts === null) {
            $this->quizattempts = [];
            // From Moodle 5.0 an attempt can be prepared before the learner starts it.
            $sql = "SELECT a.*
                      FROM {quiz_attempts} a
                      JOIN {quiz} q ON q.id = a.quiz
                     WHERE q.course = ? AND a.userid = ? AND a.preview = 0 AND a.state <> 'notstarted'
                  ORDER BY a.attempt";
            foreach ($DB->get_records_sql($sql, [$this->courseid, $this->userid]) as $attempt) {
                $this->quizattempts[$attempt->quiz][] = $attempt;
            }
        }
        return $this->quizattempts;
    }

    /**
     * An assignment. Work that is handed in may still be editable, but only reopening it makes a new attempt.
     *
     * @param cm_info $cm
     * @return string
     */
    private function assign(cm_info $cm): string {
        global $CFG;
        require_once($CFG->dirroot . '/mod/assign/locallib.php');

        $assign = new \assign($cm->context, $cm, $cm->get_course());
        $assign->update_effective_access($this->userid);
        $submission = $assign->get_instance()->teamsubmission
            ? $assign->get_group_submission($this->userid, 0, false)
            : $assign->get_user_submission($this->userid, false);
        // Offline work has nothing to hand in, yet its page holds the task.
        if (!$assign->is_any_submission_plugin_enabled() || ($submission->status ?? '') === ASSIGN_SUBMISSION_STATUS_SUBMITTED) {
            return self::SPENT;
        }
        $tried = $submission && $submission->status !== ASSIGN_SUBMISSION_STATUS_NEW;
        return self::of($assign->can_edit_submission($this->userid, $this->userid), $tried);
    }

    /**
     * A lesson.
     *
     * @param cm_info $cm
     * @return string
     */
    private function lesson(cm_info $cm): string {
        global $CFG;
        require_once($CFG->dirroot . '/mod/lesson/locallib.php');

        $lesson = \lesson::load($cm->instance);
        $lesson->update_effective_access($this->userid);
        $tried = $lesson->count_user_retries($this->userid) > 0;
        return self::of($lesson->is_accessible() && (!$tried || $lesson->retake), $tried);
    }

    /**
     * A SCORM package.
     *
     * @param cm_info $cm
     * @return string
     */
    private function scorm(cm_info $cm): string {
        global $CFG, $DB;
        require_once($CFG->dirroot . '/mod/scorm/locallib.php');

        $scorm = $DB->get_record('scorm', ['id' => $cm->instance], '*', MUST_EXIST);
        $made = scorm_get_attempt_count($this->userid, $scorm, false, true);
        return self::of(self::within_dates($cm) && (!$scorm->maxattempt || $made < $scorm->maxattempt), $made > 0);
    }

    /**
     * Whether now is inside the dates that a module publishes in the course cache.
     *
     * @param cm_info $cm
     * @return bool
     */
    private static function within_dates(cm_info $cm): bool {
        $dates = (array) $cm->customdata;
        return self::between((int) ($dates['timeopen'] ?? 0), (int) ($dates['timeclose'] ?? 0));
    }

    /**
     * Whether now is between two times.
     *
     * @param int $opens Zero for no limit.
     * @param int $closes Zero for no limit.
     * @return bool
     */
    private static function between(int $opens, int $closes): bool {
        return $opens <= time() && (!$closes || time() <= $closes);
    }

    /**
     * Names a state.
     *
     * @param bool $allowed Whether they may have a go now.
     * @param bool $tried Whether they have had one.
     * @return string
     */
    private static function of(bool $allowed, bool $tried): string {
        return $allowed ? self::OPEN : ($tried ? self::SPENT : self::SHUT);
    }
}
