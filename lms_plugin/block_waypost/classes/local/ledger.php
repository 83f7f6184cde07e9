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
 * What the backend has been told of one result: an attempt, a grade or a final result.
 *
 * The backend keys a record by verb, object and time. A statement with the same key and a higher revision corrects it.
 * Voiding removes it, along with logstore_xapi's copy, and uses that key up for good.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class ledger {
    /** @var \stdClass The row, which has no id until it is saved. */
    private \stdClass $row;

    /**
     * Looks a result up.
     *
     * @param scope $scope
     * @param int $userid
     * @param string $source Names the result, such as "quiz:12" for an attempt.
     */
    public function __construct(
        /** @var scope What may be recorded. */
        private readonly scope $scope,
        int $userid,
        string $source,
    ) {
        global $DB;

        $key = ['courseid' => $scope->courseid, 'userid' => $userid, 'source' => $source];
        $blank = ['fingerprint' => null, 'statementids' => '[]', 'revision' => 0, 'ignored' => 0, 'timeresult' => 0];
        $this->row = current($DB->get_records('block_waypost_result', $key, 'id', '*', 0, 1)) ?: (object) ($key + $blank);
    }

    /**
     * Has a course's results sent again when they are next looked at.
     *
     * @param int $courseid
     */
    public static function mark_unsent(int $courseid): void {
        global $DB;

        $DB->set_field('block_waypost_result', 'fingerprint', null, ['courseid' => $courseid, 'ignored' => 0]);
    }

    /**
     * Stands for a result's value.
     *
     * @param array[] $deeds
     * @return string
     */
    public static function fingerprint(array $deeds): string {
        return sha1(client::encode($deeds));
    }

    /**
     * What was last noted of one source for each learner, so that a whole class is compared in one query.
     *
     * @param int $courseid
     * @param string $source
     * @param array $conditions
     * @return array Fingerprints by user id; null where the result is to be sent again.
     */
    public static function fingerprints(int $courseid, string $source, array $conditions = []): array {
        global $DB;

        $conditions += ['courseid' => $courseid, 'source' => $source];
        $rows = $DB->get_records('block_waypost_result', $conditions, 'id DESC', 'id, userid, fingerprint');
        return array_column($rows, 'fingerprint', 'userid');
    }

    /**
     * The time last given to this result.
     *
     * @return int 0 if it has never been sent.
     */
    public function time(): int {
        return $this->row->timeresult;
    }

    /**
     * The nearest time that the backend will take for a new value of this result.
     *
     * @param int $time When the value was set.
     * @param array $deed
     * @return int
     */
    public function usable_time(int $time, array $deed): int {
        $stands = isset(json_decode($this->row->statementids, true)[self::key($deed, $this->time())]);
        return max($time, $this->time() + ($stands ? 0 : 1));
    }

    /**
     * Whether this is what was last noted.
     *
     * @param array[] $deeds
     * @return bool
     */
    public function holds(array $deeds): bool {
        return $this->row->fingerprint === self::fingerprint($deeds);
    }

    /**
     * Whether it was earned by someone who was logged in as the learner.
     *
     * @return bool
     */
    public function is_ignored(): bool {
        return (bool) $this->row->ignored;
    }

    /**
     * Notes that it was, so that no later look at Moodle's tables sends it.
     *
     * @param array[] $deeds The value to ignore, if a later one may be the learner's own.
     */
    public function ignore(array $deeds = []): void {
        if (!$deeds) {
            // A look at the tables may have sent it before the log told who earned it.
            $this->replace([], 0);
        }
        if ($this->scope->covers($this->row->userid, time())) {
            $this->save(['ignored' => 1, 'fingerprint' => self::fingerprint($deeds)]);
        }
    }

    /**
     * Notes that it has been sent by a statement that will never need correcting.
     *
     * @param int $time
     */
    public function mark_sent(int $time): void {
        $this->save(['fingerprint' => self::fingerprint([]), 'ignored' => 0, 'timeresult' => $time]);
    }

    /**
     * Makes these the only statements that stand for the result.
     *
     * @param array[] $deeds Empty to take the result back.
     * @param int $time
     */
    public function replace(array $deeds, int $time): void {
        global $DB;

        $userid = $this->row->userid;
        $before = json_decode($this->row->statementids, true);
        $unchanged = $deeds ? $this->holds($deeds) && $time === $this->time() : !$before;
        if ($unchanged || !$this->scope->covers($userid, $deeds ? $time : max(time(), $this->time()))) {
            return;
        }
        // By the clock, so that it still rises if Moodle's tables are restored from a backup.
        $revision = max($this->row->revision + 1, (int) (microtime(true) * 1000));
        $statements = $after = [];
        foreach ($deeds as $deed) {
            $statements[] = $statement = statement::make($this->scope->courseid, $userid, $time, $deed, $revision);
            $key = self::key($deed, $time);
            $after[$key] = [...$before[$key] ?? [], $statement['id']];
        }
        foreach (array_merge(...array_values(array_diff_key($before, $after))) as $id) {
            $statements[] = statement::voiding($userid, $id);
        }
        $transaction = $DB->start_delegated_transaction();
        outbox::queue_statements($this->scope->courseid, $statements);
        $this->save([
            'fingerprint' => self::fingerprint($deeds),
            'statementids' => json_encode($after),
            'revision' => $revision,
            'ignored' => 0,
            'timeresult' => $deeds ? $time : $this->time(),
        ]);
        $transaction->allow_commit();
    }

    /**
     * Stands for the backend's key.
     *
     * @param array $deed
     * @param int $time
     * @return string
     */
    private static function key(array $deed, int $time): string {
        return 'k' . substr(sha1(client::encode([$deed['verb'], $deed['path'], $time])), 0, 12);
    }

    /**
     * Changes the row.
     *
     * @param array $fields
     */
    private function save(array $fields): void {
        global $DB;

        $this->row = (object) ($fields + (array) $this->row);
        if (isset($this->row->id)) {
            $DB->update_record('block_waypost_result', $this->row);
        } else {
            $this->row->id = $DB->insert_record('block_waypost_result', $this->row);
        }
    }
}
