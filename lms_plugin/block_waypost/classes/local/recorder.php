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
use core\event\base as event;

/**
 * Turns Moodle's events into statements in the outbox, whether they are happening now or come from the log.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class recorder {
    /** @var string[] The method for each event. The first is the parent of every module's own "viewed" event. */
    public const EVENTS = [
        '\core\event\course_module_viewed' => 'viewed',
        '\core\event\course_viewed' => 'viewed',
        '\core\event\section_viewed' => 'viewed',
        '\mod_forum\event\discussion_viewed' => 'viewed',
        '\mod_book\event\chapter_viewed' => 'chapter_viewed',
        '\core\event\course_module_completion_updated' => 'completion_updated',
        '\core\event\course_completed' => 'course_completed',
        '\mod_forum\event\discussion_created' => 'posted',
        '\mod_forum\event\post_created' => 'posted',
        '\mod_assign\event\assessable_submitted' => 'assignment_submitted',
        '\mod_workshop\event\submission_created' => 'submitted',
        '\mod_choice\event\answer_created' => 'submitted',
        '\mod_feedback\event\response_submitted' => 'submitted',
        '\mod_quiz\event\attempt_started' => 'attempt_started',
        '\mod_quiz\event\attempt_submitted' => 'attempt_submitted',
        '\mod_quiz\event\attempt_graded' => 'attempt_changed',
        '\mod_quiz\event\attempt_regraded' => 'attempt_changed',
        '\mod_quiz\event\question_manually_graded' => 'attempt_changed',
        '\mod_quiz\event\attempt_deleted' => 'attempt_deleted',
        '\mod_h5pactivity\event\statement_received' => 'h5p_answered',
        '\mod_assign\event\submission_graded' => 'assignment_graded',
        '\core\event\user_graded' => 'graded',
    ];

    /** @var scope What may be recorded. */
    private readonly scope $scope;

    /** @var int The user as whom someone else was logged in during the event at hand, or 0. */
    private int $impersonated = 0;

    /** @var array[] Statements to queue together, once the events at hand have been read. */
    private array $statements = [];

    /**
     * Prepares for one course's events.
     *
     * @param int $courseid A course that uses Waypost.
     */
    public function __construct(int $courseid) {
        $this->scope = new scope($courseid);
    }

    /**
     * Records those of the events that are among EVENTS and may be recorded.
     *
     * @param event[] $events
     */
    public function record(array $events): void {
        if (count($events) > 100) {
            $this->scope->preload();
        }
        foreach ($events as $event) {
            $this->read($event, $event->is_restored()
                ? !empty($event->get_logextra()['realuserid'])
                : \core\session\manager::is_loggedinas());
        }
        outbox::queue_statements($this->scope->courseid, array_splice($this->statements, 0));
    }

    /**
     * Hands an event to its method.
     *
     * @param event $event
     * @param bool $loggedinas Whether the event's user was really someone else.
     */
    private function read(event $event, bool $loggedinas): void {
        $name = $event instanceof \core\event\course_module_viewed ? '\core\event\course_module_viewed' : $event->eventname;
        $inmodule = $event->contextlevel == CONTEXT_MODULE;
        $cm = $inmodule ? $this->scope->module($event->contextinstanceid) : null;
        if (isset(self::EVENTS[$name]) && !$event->anonymous && ($cm || !$inmodule)) {
            $this->impersonated = $loggedinas ? (int) $event->userid : 0;
            $this->{self::EVENTS[$name]}($event, $cm);
        }
    }

    /**
     * The course or a module was opened.
     *
     * @param event $event
     * @param cm_info|null $cm
     */
    private function viewed(event $event, ?cm_info $cm): void {
        $this->queue($event, $event->userid, statement::VIEWED, $cm ? [iri::module($cm)] : []);
    }

    /**
     * A chapter was opened.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function chapter_viewed(event $event, cm_info $cm): void {
        $book = iri::module($cm);
        $this->queue($event, $event->userid, statement::VIEWED, [$book, "$book&chapterid=$event->objectid"]);
    }

    /**
     * A module was ticked or unticked. Whether it was passed is for its grade to say.
     *
     * A completion shows the learner present, so one that follows from a teacher's grade or override is left out.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function completion_updated(event $event, cm_info $cm): void {
        if (isset($event->other['completionstate'])) {
            $verb = $event->other['completionstate'] ? statement::COMPLETED : statement::UNCOMPLETED;
            $own = $verb === statement::UNCOMPLETED || $event->userid == $event->relateduserid;
            $this->queue($event, $event->relateduserid, $verb, [iri::module($cm)], $own);
        }
    }

    /**
     * The course's completion criteria were met. It is left out if cron or a teacher brought that about.
     *
     * @param event $event
     */
    private function course_completed(event $event): void {
        $this->queue($event, $event->relateduserid, statement::COMPLETED, [], $event->userid == $event->relateduserid);
    }

    /**
     * Something was posted in a forum.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function posted(event $event, cm_info $cm): void {
        $this->queue($event, $event->userid, statement::POSTED, [iri::module($cm)]);
    }

    /**
     * Work or a response was handed in.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function submitted(event $event, cm_info $cm): void {
        $userid = (int) ($event->relateduserid ?: $event->userid);
        $this->queue($event, $userid, statement::SUBMITTED, [iri::module($cm)]);
        submissions::note($this->scope, $cm, $userid, $event->timecreated, $userid === $this->impersonated);
    }

    /**
     * An assignment was handed in. A team's submission counts for each member, or the others would be told it is due.
     * For all but the one who handed it in, it is a grade without a score: the work is in, but they were not present.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function assignment_submitted(event $event, cm_info $cm): void {
        global $DB;

        $submission = $DB->get_record('assign_submission', ['id' => $event->objectid], 'userid, groupid');
        $userids = empty($submission->groupid) || $submission->userid
            ? [$event->relateduserid ?: $event->userid]
            : $DB->get_fieldset('groups_members', 'userid', ['groupid' => $submission->groupid]);
        $impersonated = in_array($this->impersonated, $userids);
        foreach ($userids as $userid) {
            submissions::note($this->scope, $cm, $userid, $event->timecreated, $impersonated);
        }
        foreach ($impersonated ? [$this->impersonated] : $userids as $userid) {
            $verb = $userid == $event->userid ? statement::SUBMITTED : statement::SCORED;
            $this->queue($event, $userid, $verb, [iri::module($cm)]);
        }
    }

    /**
     * A quiz attempt began.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function attempt_started(event $event, cm_info $cm): void {
        $this->queue($event, $event->relateduserid, statement::STARTED, attempts::path($cm, $event->objectid));
    }

    /**
     * A quiz attempt was handed in.
     *
     * If cron did that, it is dated by the learner's last step, unless it has to match logstore_xapi's copy.
     *
     * @param event $event
     */
    private function attempt_submitted(event $event): void {
        $time = $event->userid == $event->relateduserid || config::logstore_reports()
            ? $event->timecreated
            : min($event->timecreated, attempts::last_worked_on($event->objectid) ?: $event->timecreated);
        attempts::quiz($this->scope, $event->objectid, $time, $event->relateduserid == $this->impersonated);
    }

    /**
     * A quiz attempt was marked, or marked again.
     *
     * @param event $event
     */
    private function attempt_changed(event $event): void {
        attempts::quiz($this->scope, $event->other['attemptid'] ?? $event->objectid);
    }

    /**
     * A quiz attempt was deleted.
     *
     * @param event $event
     */
    private function attempt_deleted(event $event): void {
        (new ledger($this->scope, $event->relateduserid, "quiz:$event->objectid"))->replace([], 0);
    }

    /**
     * H5P content reported a result, which Moodle has added to the learner's latest attempt.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function h5p_answered(event $event, cm_info $cm): void {
        global $DB;

        $select = 'h5pactivityid = ? AND userid = ? AND timecreated <= ?';
        $params = [$cm->instance, $event->userid, $event->timecreated];
        $id = $DB->get_field_select('h5pactivity_attempts', 'MAX(id)', $select, $params);
        if ($id && $event->userid == $this->impersonated) {
            (new ledger($this->scope, $event->userid, "h5p:$id"))->ignore();
        } else if ($id) {
            attempts::h5p($this->scope, $id);
        }
    }

    /**
     * A teacher saved an assignment's marking.
     *
     * @param event $event
     * @param cm_info $cm
     */
    private function assignment_graded(event $event, cm_info $cm): void {
        foreach (grades::items($this->scope->courseid, ['itemmodule' => 'assign', 'iteminstance' => $cm->instance]) as $item) {
            grades::marked($this->scope, $item, $event->relateduserid, $event->timecreated);
        }
    }

    /**
     * A grade in the gradebook was set, changed or emptied. Deleted rows are left to the nightly check, since Moodle
     * also deletes them along with a module, whose results are kept.
     *
     * @param event $event
     */
    private function graded(event $event): void {
        $impersonated = $event->relateduserid == $this->impersonated ? $event->timecreated : 0;
        foreach (grades::items($this->scope->courseid, ['id' => $event->other['itemid']]) as $item) {
            grades::changed($this->scope, $item, $event->relateduserid, $impersonated);
        }
    }

    /**
     * Queues a statement that will never need correcting.
     *
     * @param event $event
     * @param int $userid
     * @param string $verb
     * @param string[] $path
     * @param bool $own Whether it is the learner's doing. If not, it is sent only to void logstore_xapi's copy.
     */
    private function queue(event $event, int $userid, string $verb, array $path, bool $own = true): void {
        $own = $own && $userid !== $this->impersonated;
        if (($own || config::logstore_reports()) && $this->scope->covers($userid, $event->timecreated)) {
            $statement = statement::make($this->scope->courseid, $userid, $event->timecreated, statement::deed($verb, $path));
            if (!$own) {
                $this->statements[] = statement::voiding($userid, $statement['id']);
            }
            $this->statements[] = $statement;
        }
    }
}
