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

namespace block_waypost\task;

use block_waypost\local\course;
use block_waypost\local\recorder;
use block_waypost\local\run;
use core\log\sql_reader;

/**
 * Queues a course's past: its log, and then the results that the log no longer holds.
 *
 * It works for a while and then queues its own continuation. What it repeats, the backend counts once.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class backfill extends \core\task\adhoc_task {
    /** @var int Log rows read at a time. */
    protected const PAGE = 2000;

    /** @var int Seconds of work in one run. */
    protected const SECONDS = 60;

    /** @var int With this many rows in the outbox it waits, so that a whole site's log is never copied there. */
    protected const FULL = 200000;

    /**
     * Has it done soon.
     *
     * @param int $courseid
     * @param int $userid 0 for everyone.
     * @param int $after The id of the last log row that is done.
     * @param int $delay Seconds.
     */
    public static function queue(int $courseid, int $userid = 0, int $after = 0, int $delay = 0): void {
        $task = new static();
        $task->set_custom_data(['courseid' => $courseid, 'userid' => $userid, 'after' => $after]);
        $task->set_next_run_time(time() - 1 + $delay);
        \core\task\manager::queue_adhoc_task($task);
    }

    #[\Override]
    public function get_name() {
        return get_string('task_backfill', 'block_waypost');
    }

    #[\Override]
    public function execute() {
        global $DB;

        ['courseid' => $courseid, 'userid' => $userid, 'after' => $after] = (array) $this->get_custom_data();
        $log = current(get_log_manager()->get_readers(sql_reader::class));
        $deadline = time() + static::SECONDS;
        while (course::uses_waypost($courseid)) {
            if ($DB->count_records('block_waypost_outbox') >= static::FULL) {
                static::queue($courseid, $userid, $after, 2 * MINSECS);
                return;
            }
            if ($log && !$after) {
                self::find_start_of_run($log, $courseid);
            }
            if (!$log || !$after = $this->replay($log, $courseid, $userid, $after)) {
                course_results::sweep($courseid, $userid);
                return;
            }
            if (time() >= $deadline) {
                static::queue($courseid, $userid, $after);
                return;
            }
        }
    }

    /**
     * Moodle keeps the log through a reset, but a student who repeats the course starts afresh.
     *
     * @param sql_reader $log
     * @param int $courseid
     */
    private static function find_start_of_run(sql_reader $log, int $courseid): void {
        $params = [$courseid, '\core\event\course_reset_started', course::state($courseid)->timereset];
        $resets = $log->get_events_select('courseid = ? AND eventname = ? AND timecreated > ?', $params, 'id DESC', 0, 0);
        if ($last = current(array_filter($resets, run::is_closed_by(...)))) {
            course::update($courseid, ['timereset' => $last->timecreated]);
        }
    }

    /**
     * Records one page of the log.
     *
     * @param sql_reader $log
     * @param int $courseid
     * @param int $userid
     * @param int $after
     * @return int The id of its last row, or 0 if there were none.
     */
    private function replay(sql_reader $log, int $courseid, int $userid, int $after): int {
        global $DB;

        // Grades come from the gradebook afterwards, so only the ones that someone else earned need noting here.
        $graded = '\core\event\user_graded';
        [$in, $names] = $DB->get_in_or_equal(array_diff(array_keys(recorder::EVENTS), [$graded]));
        $select = "courseid = ? AND id > ? AND anonymous = 0
                   AND ((action = 'viewed' AND contextlevel = ?) OR eventname $in OR (eventname = ? AND realuserid IS NOT NULL))";
        $params = [$courseid, $after, CONTEXT_MODULE, ...$names, $graded];
        if ($userid) {
            $select .= ' AND (userid = ? OR relateduserid = ?)';
            array_push($params, $userid, $userid);
        }
        $events = $log->get_events_select($select, $params, 'id', 0, static::PAGE);
        (new recorder($courseid))->record($events);
        return (int) array_key_last($events);
    }
}
