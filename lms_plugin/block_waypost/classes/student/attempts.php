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

    /** @var string They have not had a go and may not now: it has closed, is yet to open, or is empty. */
    public const SHUT = 'shut';

    /** @var stdClass[][]|null The learner's attempts in this course, oldest first, by quiz. */
    private ?array $quizattempts = null;

    /** @var stdClass[]|null The course's quizzes in brief, which spares most of them the queries of a full check. */
    private ?array $quizzes = null;

    /** @var int[]|null The assignments that the learner has handed in on their own. */
    private ?array $submitted = null;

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
            'forum' => self::of(!self::is_empty_announcements($cm), false),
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
        $sql = "SELECT q.id, q.timeopen, q.timeclose,
                       (SELECT COUNT(1) FROM {quiz_slots} s WHERE s.quizid = q.id) AS slots,
                       (SELECT COUNT(1) FROM {quiz_overrides} o WHERE o.quiz = q.id) AS overrides
                  FROM {quiz} q
                 WHERE q.course = ?";
        $this->quizzes ??= $DB->get_records_sql($sql, [$this->courseid]);
        $summary = $this->quizzes[$cm->instance];
        $allowed = $summary->slots && has_capability('mod/quiz:attempt', $cm->context, $this->userid);
        if (!$last && !$summary->overrides) {
            return self::of($allowed && self::between($summary->timeopen, $summary->timeclose), false);
        }

        $settings = quiz_settings::create_for_cmid($cm->id, $summary->overrides ? $this->userid : null);
        $quiz = $settings->get_quiz();
        $allowed = $allowed && self::between($quiz->timeopen, $quiz->timeclose)
            && !$settings->get_access_manager(time())->prevent_new_attempt(count($attempts), $last);
        return self::of($allowed, (bool) $last);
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
        global $CFG, $DB;
        require_once($CFG->dirroot . '/mod/assign/locallib.php');

        $sql = "SELECT a.id
                  FROM {assign} a
                  JOIN {assign_submission} s ON s.assignment = a.id AND s.latest = 1
                 WHERE a.course = ? AND a.teamsubmission = 0 AND s.userid = ? AND s.status = ?";
        $this->submitted ??= $DB->get_fieldset_sql($sql, [$this->courseid, $this->userid, ASSIGN_SUBMISSION_STATUS_SUBMITTED]);
        if (in_array($cm->instance, $this->submitted)) {
            return self::SPENT;
        }
        $assign = new \assign($cm->context, $cm, $cm->get_course());
        $assign->update_effective_access($this->userid);
        $submission = $assign->get_instance()->teamsubmission
            ? $assign->get_group_submission($this->userid, 0, false)
            : $assign->get_user_submission($this->userid, false);
        // Offline work has nothing to hand in, yet its page holds the task.
        if ($assign->get_instance()->nosubmissions || ($submission->status ?? '') === ASSIGN_SUBMISSION_STATUS_SUBMITTED) {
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
     * Whether a forum is the announcements, with none made yet. Most courses begin with one, and it is no place to start.
     *
     * @param cm_info $cm
     * @return bool
     */
    private static function is_empty_announcements(cm_info $cm): bool {
        global $DB;

        $select = "id = ? AND type = 'news' AND NOT EXISTS (SELECT 1 FROM {forum_discussions} WHERE forum = ?)";
        return $DB->record_exists_select('forum', $select, [$cm->instance, $cm->instance]);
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
