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
 * Empties the outbox for a limited time. A row leaves it only once the backend has acknowledged it.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class delivery {
    /** @var int Statements in one request: under the 1 MB that proxies often allow. */
    public const BATCH = 500;

    /** @var int Seconds before a call that the backend rejected is tried again. */
    private const RETRY_REFUSED = HOURSECS;

    /** @var string The route of the one call that is frequent, and needs no order. */
    private const IMPRESSIONS = '/v1/impressions';

    /** @var int When to stop. */
    private readonly int $deadline;

    /**
     * Starts the clock.
     *
     * @param client $client
     * @param int $seconds No request is begun after this long.
     */
    public function __construct(
        /** @var client The connection. */
        private readonly client $client,
        int $seconds,
    ) {
        $this->deadline = time() + $seconds;
    }

    /**
     * Whether there is time for another request.
     *
     * @return bool
     */
    public function has_time(): bool {
        return time() <= $this->deadline;
    }

    /**
     * Delivers calls, other than impressions, in order. One that the backend rejects is kept for later, and holds up no other.
     *
     * @param string $select Which calls, as SQL with named parameters.
     * @param array $params
     * @return bool Whether none of them is still due.
     * @throws backend_exception
     */
    public function calls(string $select = '1 = 1', array $params = []): bool {
        global $DB;

        $select = "iscall = 1 AND path <> :impressions AND timerefused < :retry AND ($select)";
        $params += ['impressions' => self::IMPRESSIONS, 'retry' => time() - self::RETRY_REFUSED];
        while ($call = current($DB->get_records_select('block_waypost_outbox', $select, $params, 'id', '*', 0, 1))) {
            // Two senders at once could deliver an opt-in after the opt-out that followed it.
            $subject = $call->userid ? "user$call->userid" : "course$call->courseid";
            $factory = \core\lock\lock_config::get_lock_factory('block_waypost');
            if (!$this->has_time() || !$lock = $factory->get_lock($subject, 2, 2 * client::BACKGROUND)) {
                return false;
            }
            try {
                if ($DB->record_exists('block_waypost_outbox', ['id' => $call->id])) {
                    $this->call($call);
                }
            } finally {
                $lock->release();
            }
        }
        return true;
    }

    /**
     * Delivers statements, after any consent: the backend drops those of a learner whom it believes to be opted out.
     *
     * @param array $conditions On courseid and userid.
     * @return int How many were delivered.
     * @throws backend_exception
     */
    public function statements(array $conditions = []): int {
        $sent = 0;
        while ($this->has_time() && $batch = outbox::statements($conditions, self::BATCH)) {
            // Looked for after reading the batch, so that no consent given before these statements can be missed.
            if (!$this->calls('path = :path', ['path' => consent::PATH])) {
                break;
            }
            $this->client->post('/xapi/statements', '[' . implode(',', $batch) . ']');
            outbox::acknowledge(array_keys($batch));
            $sent += count($batch);
        }
        return $sent;
    }

    /**
     * Delivers impressions, merged into one request for each course. Nothing depends on them, so rejected ones are dropped.
     *
     * @param array $conditions On courseid.
     * @throws backend_exception
     */
    public function impressions(array $conditions = []): void {
        global $DB;

        $conditions += ['iscall' => 1, 'path' => self::IMPRESSIONS];
        $next = fn() => $DB->get_records_menu('block_waypost_outbox', $conditions, 'id', 'id, body', 0, self::BATCH);
        while ($this->has_time() && $batch = $next()) {
            $courses = [];
            foreach ($batch as $id => $json) {
                $body = json_decode($json, true);
                $courses[$body['course']][$id] = $body['shown'];
            }
            foreach ($courses as $course => $shown) {
                try {
                    $this->client->post(self::IMPRESSIONS, ['course' => $course, 'shown' => array_merge(...$shown)]);
                } catch (backend_exception $e) {
                    if (!$e->is_refusal()) {
                        throw $e;
                    }
                }
                outbox::acknowledge(array_keys($shown));
            }
        }
    }

    /**
     * Delivers one call.
     *
     * @param \stdClass $call Its row.
     * @throws backend_exception
     */
    private function call(\stdClass $call): void {
        global $DB;

        try {
            $this->client->request($call->method, $call->path, $call->body);
        } catch (backend_exception $e) {
            if (!$e->is_refusal() && $e->status !== 404) {
                throw $e;
            }
            // A wrong URL gives 404 too, and then the order of the calls must be kept.
            $this->client->request('GET', '/v1/ping');
            $DB->set_field('block_waypost_outbox', 'timerefused', time(), ['id' => $call->id]);
            return;
        }
        outbox::acknowledge([$call->id]);
        if ($call->method === 'PUT') {
            // A PUT replaces what earlier ones said, so a rejected one must not follow it later.
            $DB->delete_records_select(
                'block_waypost_outbox',
                'userid = ? AND courseid = ? AND path = ? AND id < ?',
                [$call->userid, $call->courseid, $call->path, $call->id]
            );
        }
    }
}
