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
 * JSON over HTTP, to the configured backend and nowhere else.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class client {
    /** @var int Seconds to wait while a learner does. */
    public const INTERACTIVE = 5;

    /** @var int Seconds to wait for a teacher's page. */
    public const REPORT = 20;

    /** @var int Seconds to wait in a task. */
    public const BACKGROUND = 120;

    /**
     * Sets the limit.
     *
     * @param int $timeout Seconds for a whole request.
     */
    public function __construct(
        /** @var int Seconds for a whole request. */
        private readonly int $timeout = self::INTERACTIVE,
    ) {
    }

    /**
     * Encodes a body. A damaged character in a title must not cost the whole request.
     *
     * @param array $body
     * @return string
     */
    public static function encode(array $body): string {
        return json_encode(
            $body,
            JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE | JSON_INVALID_UTF8_SUBSTITUTE | JSON_THROW_ON_ERROR
        );
    }

    /**
     * Makes a POST request.
     *
     * @param string $path
     * @param array|string $body
     * @return array
     * @throws backend_exception
     */
    public function post(string $path, array|string $body): array {
        return $this->request('POST', $path, $body);
    }

    /**
     * Makes a request.
     *
     * @param string $method
     * @param string $path From the root of the API, such as /v1/ping.
     * @param array|string|null $body A string is JSON already.
     * @return array The decoded answer; empty if there is none.
     * @throws backend_exception
     */
    public function request(string $method, string $path, array|string|null $body = null): array {
        if (!config::is_configured()) {
            throw new backend_exception(0, get_string('connection_nourl', 'block_waypost'));
        }
        $json = is_array($body) ? self::encode($body) : $body;
        [$status, $text] = \core\di::get(transport::class)->send($method, $path, $json, $this->timeout);
        if ($status === 204) {
            return [];
        }
        $answer = json_decode($text, true);
        // A proxy's sign-in page says 200 as well. Taking that for an acknowledgement would lose events.
        if (intdiv($status, 100) !== 2 || !is_array($answer)) {
            throw new backend_exception($status, is_string($answer['detail'] ?? null) ? $answer['detail'] : "HTTP $status");
        }
        return $answer;
    }
}
