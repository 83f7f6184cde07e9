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

namespace block_waypost\tests;

use block_waypost\local\backend_exception;

/**
 * Stands in for the network, and keeps what a backend would have been given.
 *
 * @package    block_waypost
 * @copyright  2027 The Waypost authors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class fake_transport extends \block_waypost\local\transport {
    /** @var array[] The requests that succeeded: path and body. */
    public array $received = [];

    /** @var int How many requests were made. */
    public int $tries = 0;

    /** @var array By path, or "*" for all: a status and a body to answer with, or an exception to throw. */
    public array $answers = [];

    #[\Override]
    public function send(string $method, string $path, ?string $json, int $timeout): array {
        $this->tries++;
        $usual = $path === '/v1/ping' ? '{"version": "1.2", "scope": "lms"}' : '{}';
        $answer = $this->answers[$path] ?? $this->answers['*'] ?? [200, $usual];
        if ($answer instanceof backend_exception) {
            throw $answer;
        }
        if ($answer[0] === 200 && $json !== null) {
            $this->received[] = ['path' => $path, 'body' => json_decode($json, true)];
        }
        return $answer;
    }

    /**
     * Refuses every connection from now on.
     */
    public function go_down(): void {
        $this->answers = ['*' => new backend_exception(0, 'Connection refused', CURLE_COULDNT_CONNECT)];
    }

    /**
     * The bodies that one route received.
     *
     * @param string $path
     * @return array[]
     */
    public function bodies(string $path): array {
        return array_column(array_filter($this->received, fn($request) => $request['path'] === $path), 'body');
    }

    /**
     * Every statement received, by whichever route.
     *
     * @return array[]
     */
    public function statements(): array {
        return array_merge(...array_map(
            fn($request) => $request['path'] === '/xapi/statements' ? $request['body'] : $request['body']['statements'] ?? [],
            $this->received
        ));
    }

    /**
     * The statements that stand, by the backend's rules: one for each key, the highest revision, and none once voided.
     *
     * @return array[]
     */
    public function standing(): array {
        $key = fn($statement) => json_encode([$statement['actor'], $statement['verb'], $statement['object']['id'],
            $statement['timestamp']]);
        $revision = fn($statement) => current($statement['context']['extensions'] ?? [])['revision'] ?? 0;
        $all = array_column($this->statements(), null, 'id');
        $standing = $voided = [];
        foreach ($all as $statement) {
            if (isset($statement['object']['objectType'])) {
                $voided[$key($all[$statement['object']['id']])] = true;
            } else if ($revision($statement) >= $revision($standing[$key($statement)] ?? [])) {
                $standing[$key($statement)] = $statement;
            }
        }
        return array_values(array_diff_key($standing, $voided));
    }
}
