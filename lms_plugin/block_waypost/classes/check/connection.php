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

namespace block_waypost\check;

use block_waypost\local\backend_exception;
use block_waypost\local\client;
use block_waypost\local\config;
use core\check\result;

/**
 * Tests the connection and the flow of data, and names the first thing that is wrong.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class connection extends \core\check\check {
    /** @var int Data that has waited longer than this shows that the scheduled task is not keeping up. */
    private const LATE = HOURSECS;

    #[\Override]
    public function get_name(): string {
        return get_string('connection_check', 'block_waypost');
    }

    #[\Override]
    public function get_action_link(): ?\action_link {
        $url = new \moodle_url('/admin/settings.php', ['section' => 'blocksettingwaypost']);
        return new \action_link($url, get_string('pluginname', 'block_waypost'));
    }

    #[\Override]
    public function get_result(): result {
        if (!config::is_configured()) {
            return self::result(result::NA, config::url() === '' ? 'nourl' : 'nokey');
        }
        try {
            $answer = (new client())->request('GET', '/v1/ping');
        } catch (backend_exception $e) {
            return self::result(result::ERROR, self::cause($e), $e->detail);
        }
        if (!is_string($answer['scope'] ?? null) || !is_string($answer['version'] ?? null)) {
            return self::result(result::ERROR, 'notwaypost');
        }
        if (!in_array($answer['scope'], ['lms', 'admin'])) {
            return self::result(result::ERROR, 'scope');
        }
        return self::backlog() ?? self::result(result::OK, 'ok', $answer['version']);
    }

    /**
     * What a failure means to an administrator.
     *
     * @param backend_exception $e
     * @return string The end of a string identifier.
     */
    private static function cause(backend_exception $e): string {
        return match (true) {
            $e->curlerror === CURLE_COULDNT_RESOLVE_HOST => 'host',
            $e->curlerror === CURLE_OPERATION_TIMEDOUT => 'timeout',
            in_array($e->curlerror, [CURLE_SSL_CACERT, CURLE_SSL_PEER_CERTIFICATE]) => 'certificate',
            $e->curlerror === CURLE_SSL_CONNECT_ERROR => 'tls',
            $e->status === 0 => 'unreachable',
            $e->status === 401 => 'key',
            intdiv($e->status, 100) === 3 => 'redirect',
            $e->status >= 500 => 'unavailable',
            default => 'notwaypost',
        };
    }

    /**
     * A warning if the backend answers and yet data is stuck.
     *
     * @return result|null
     */
    private static function backlog(): ?result {
        global $DB;

        if ($stuck = $DB->get_records_select('block_waypost_course', 'active = 1 AND refusal IS NOT NULL', [], 'id', '*', 0, 1)) {
            return self::result(result::WARNING, 'catalogue', reset($stuck)->courseid . ': ' . reset($stuck)->refusal);
        }
        if ($count = $DB->count_records_select('block_waypost_outbox', 'iscall = 1 AND timerefused > 0')) {
            return self::result(result::WARNING, 'refused', $count);
        }
        if ($count = $DB->count_records_select('block_waypost_outbox', 'timecreated < ?', [time() - self::LATE])) {
            return self::result(result::WARNING, 'late', $count);
        }
        return null;
    }

    /**
     * A result with its message.
     *
     * @param string $status
     * @param string $name
     * @param string $detail Plain text.
     * @return result
     */
    private static function result(string $status, string $name, string $detail = ''): result {
        return new result($status, get_string("connection_$name", 'block_waypost', s($detail)));
    }
}
